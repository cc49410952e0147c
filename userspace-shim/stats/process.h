/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the malloc library sees of the process. Both are async-signal-safe. */
#ifndef ASHLAR_STATS_PROCESS_H
#define ASHLAR_STATS_PROCESS_H

#include <stdbool.h>

#include "../format/stats-format.h"

/* The process is about to end in this way; or it has failed to, and goes on. */
void ashlar_stats_set_end(enum stats_end end);

/* See ashlar_mapped(). It is safe in a handler only without @may_start_thread. */
void ashlar_stats_mapped(size_t size, size_t collected, bool may_start_thread);

#endif /* ASHLAR_STATS_PROCESS_H */

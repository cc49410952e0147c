/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the malloc library tells the statistics about the rest of the process. */
#ifndef ASHLAR_STATS_PROCESS_H
#define ASHLAR_STATS_PROCESS_H

#include <stddef.h>

/* gcc's collected heap now has this size. Async-signal-safe. */
void ashlar_stats_collected(size_t bytes);

#endif /* ASHLAR_STATS_PROCESS_H */

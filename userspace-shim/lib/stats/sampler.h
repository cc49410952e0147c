/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* ASHLAR_STACKS: the core's sampler, with its table in the statistics file. */
#ifndef ASHLAR_STATS_SAMPLER_H
#define ASHLAR_STATS_SAMPLER_H

#include "stats-file.h"

/* Returns 0 or a negative errno. */
int sampler_start(size_t interval);

/* If sampling is on, it goes to this file. A child has to say so again. */
void sampler_use_file(struct stats_file *file, const struct stats_name *name);

#endif /* ASHLAR_STATS_SAMPLER_H */

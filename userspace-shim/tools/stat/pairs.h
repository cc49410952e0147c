/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Finding the same job in two runs. */
#ifndef ASHLAR_TOOLS_STAT_PAIRS_H
#define ASHLAR_TOOLS_STAT_PAIRS_H

#include "stat.h"

/* The largest process of a job in each run. One is NULL if only the other has it. */
struct pair {
	const struct process *old, *new;
};

/* Returns a new array. */
struct pair *pair_jobs(const struct ranking *old, const struct ranking *new,
		       size_t *count);

#endif /* ASHLAR_TOOLS_STAT_PAIRS_H */

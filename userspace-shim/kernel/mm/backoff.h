/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What keeps on failing is tried ever less often. The caller excludes others. */
#ifndef ASHLAR_KERNEL_MM_BACKOFF_H
#define ASHLAR_KERNEL_MM_BACKOFF_H

#include <linux/kernel.h>

/* A try costs up to 400 us, which is then under a microsecond for each chance. */
#define MAX_SKIPPED 512U

struct backoff {
	unsigned int period;
	unsigned int to_skip;
};

/* Whether to try this time. */
static inline bool backoff_is_over(struct backoff *backoff)
{
	if (!backoff->to_skip)
		return true;
	backoff->to_skip--;
	return false;
}

/* The first failure in a row skips nothing. */
static inline void backoff_settle(struct backoff *backoff, bool success)
{
	backoff->to_skip = success ? 0 : backoff->period;
	backoff->period = success ? 0 :
				    min(2 * backoff->period + 1, MAX_SKIPPED);
}

#endif /* ASHLAR_KERNEL_MM_BACKOFF_H */

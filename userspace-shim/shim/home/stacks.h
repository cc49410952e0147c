/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_HOME_STACKS_H
#define ASHLAR_HOME_STACKS_H

#include <linux/types.h>

/* What ashlar_home_stack_trace() and ashlar_home_stacks_grow() call. */
struct stacks_ops {
	int (*trace)(u64 *frames, unsigned int max);
	size_t (*grow)(size_t size);
};

/* Set by whoever owns the table. Without it, stacks are one frame deep. */
extern const struct stacks_ops *stacks_ops;

/* While sampling: where the call of malloc that is under way returns to, or NULL. */
extern __thread void *ashlar_malloc_caller;

#endif /* ASHLAR_HOME_STACKS_H */

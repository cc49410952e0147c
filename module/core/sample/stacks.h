/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing the table of stacks. A site is named by its offset, which is never 0. */
#ifndef ASHLAR_CORE_STACKS_H
#define ASHLAR_CORE_STACKS_H

#include "stack_table.h"

/**
 * struct stack_ops - what the owner of a table of stacks does for the sampler
 * @trace: fills in at most @max frames of the caller's stack, innermost first and
 *	none of them 0. Returns how many, or -1 for no sample. No lock is held.
 * @grow: optional; extends a table of @size bytes if it can, and returns its new
 *	size. This runs under a spinlock.
 * @is_foreign: optional; tells whether the table is another process's, and so
 *	must not change
 */
struct stack_ops {
	int (*trace)(u64 *frames, unsigned int max);
	size_t (*grow)(size_t size);
	bool (*is_foreign)(void);
};

extern const struct stack_ops *ashlar_stack_ops;

int ashlar_stacks_open(struct stack_table *table, size_t size, size_t interval,
		       const struct stack_ops *ops);
void ashlar_stacks_inherit(size_t size);
void ashlar_stacks_close(void);

/* ->grow() calls this if it has moved the table. */
void ashlar_stacks_moved(struct stack_table *to);

/* Calls ->grow() now, while nothing changes the table. */
void ashlar_stacks_grow(void);

/* @frames are innermost first. Returns their site, or 0 if there is no table. */
u32 ashlar_stacks_charge(const u64 *frames, unsigned int depth, size_t bytes);
void ashlar_stacks_uncharge(u32 site, size_t bytes);

#endif /* ASHLAR_CORE_STACKS_H */

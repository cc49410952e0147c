/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing the table of stacks. A site is named by its offset, which is never 0. */
#ifndef ASHLAR_CORE_STACKS_H
#define ASHLAR_CORE_STACKS_H

#include "stack_table.h"

int ashlar_stacks_open(struct stack_table *table, size_t size, size_t interval);
void ashlar_stacks_inherit(size_t size);
void ashlar_stacks_close(void);

/* ashlar_home_stacks_grow() calls this if it has moved the table. */
void ashlar_stacks_moved(struct stack_table *to);

/* If set, it tells whether the table is another process's, and so must not change. */
extern bool (*ashlar_stacks_are_foreign)(void);

/* Calls ashlar_home_stacks_grow() now, while nothing changes the table. */
void ashlar_stacks_grow(void);

/* @frames are innermost first. Returns their site, or 0 if there is no table. */
u32 ashlar_stacks_charge(const u64 *frames, unsigned int depth, size_t bytes);
void ashlar_stacks_uncharge(u32 site, size_t bytes);

#endif /* ASHLAR_CORE_STACKS_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The last stack that was walked, whose outer frames the next is likely to share. */
#ifndef ASHLAR_STATS_LAST_WALK_H
#define ASHLAR_STATS_LAST_WALK_H

#include <linux/types.h>

struct last_walk;

/* Makes room for it. Without that, there is never one to take. */
void last_walk_init(void);

/* NULL while another walk has it. */
struct last_walk *last_walk_take(void);

/*
 * Tells it of the next frame outwards: its stack pointer, and the address that it
 * is returned to, or 0 if it was interrupted. If the rest of the stack is known,
 * that goes to @frames, and the result is its depth; otherwise 0.
 */
unsigned int last_walk_step(struct last_walk *last, uintptr_t sp,
			    uintptr_t returns_to, u64 *frames,
			    unsigned int max);

/* @whole says that the walk reached the outermost frame. */
void last_walk_release(struct last_walk *last, bool whole);

#endif /* ASHLAR_STATS_LAST_WALK_H */

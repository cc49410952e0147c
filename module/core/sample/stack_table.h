/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The table of sampled call stacks. It is also part of the statistics file, so
 * its layout is fixed, and it holds offsets from its own start, not pointers.
 *
 * Records follow the header and are only ever appended. Frames form a tree with
 * the outermost at the root, so stacks share what they have in common, and a
 * parent always comes before its children. A record whose frame is 0 is a site:
 * it ends one whole stack, and has that stack's figures.
 */
#ifndef ASHLAR_CORE_STACK_TABLE_H
#define ASHLAR_CORE_STACK_TABLE_H

#include <linux/types.h>

/* In place of the outer frames of a stack that was too deep. */
#define FRAME_CUT (~(u64)0)
/* The only frame of the stacks that found the table full. */
#define FRAME_DROPPED (~(u64)1)

struct stack_node {
	u64 frame; /* as from stack_ops->trace() */
	u32 parent; /* the caller's record, or 0 */
	u32 next; /* the writer's hash chain */
};

/* All figures are estimates in bytes: sums of samples' weights. */
struct stack_site {
	struct stack_node node;
	u64 live;
	u64 allocated;
	u64 at_peak; /* see site_at_peak() */
	u64 epoch;
};

struct stack_table {
	u64 interval; /* mean bytes between samples */
	u64 end; /* of the last whole record */
	u64 live;
	u64 peak;
	u64 epoch; /* counts the times that the peak has risen */
	u64 samples;
	u64 dropped; /* samples that went to FRAME_DROPPED */
	u64 reserved;
};

/*
 * A new peak touches no site. Each saves its live bytes when it first changes
 * after one, so a site that has not changed since still has them.
 */
static inline u64 site_at_peak(const struct stack_table *table,
			       const struct stack_site *site)
{
	return site->epoch == table->epoch ? site->at_peak : site->live;
}

#endif /* ASHLAR_CORE_STACK_TABLE_H */

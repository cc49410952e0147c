/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Moves objects between bins and slabs. Each function needs the bin's local
 * lock.
 */
#ifndef ASHLAR_CORE_OWNERSHIP_H
#define ASHLAR_CORE_OWNERSHIP_H

#include <core/slab/slab.h>

#include "bin.h"

/* A chain is some free objects of one slab, linked from first to last. */
struct chain {
	struct link *first;
	struct link *last;
	unsigned int count;
};

void ashlar_slab_own(struct bin *bin, struct ashlar_slab *slab);
struct ashlar_slab *ashlar_slab_adopt(struct bin *bin, struct list_head *list);
struct link *ashlar_slab_collect(struct ashlar_slab *slab);
struct link *ashlar_slab_take(struct bin *bin);
void ashlar_slab_put(struct bin *bin, struct ashlar_slab *slab,
		     const struct chain *chain, struct list_head *discarded);
void ashlar_slabs_disown(struct bin *bin, bool empty_only,
			 struct list_head *discarded);

#endif /* ASHLAR_CORE_OWNERSHIP_H */

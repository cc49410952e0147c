/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Refills a bin from slabs, and flushes it back to them. Needs the bin's local
 * lock.
 */
#ifndef ASHLAR_CORE_REFILL_H
#define ASHLAR_CORE_REFILL_H

#include "ownership.h"

/* The number of heaps, which is written under heaps_lock. */
extern unsigned int ashlar_nr_heaps;

void ashlar_bin_init(struct bin *bin, struct pool *pool);
struct link *ashlar_bin_alloc(struct bin *bin);
void ashlar_bin_free(struct bin *bin, struct link *link,
		     struct list_head *discarded);
void ashlar_bin_free_chain(struct bin *bin, struct ashlar_slab *slab,
			   const struct chain *chain,
			   struct list_head *discarded);
void ashlar_bin_drain(struct bin *bin, struct list_head *discarded);
void ashlar_bin_prune(struct bin *bin, struct list_head *discarded);
void ashlar_bin_destroy(struct bin *bin, struct list_head *discarded);
long ashlar_bin_live(const struct bin *bin);

#endif /* ASHLAR_CORE_REFILL_H */

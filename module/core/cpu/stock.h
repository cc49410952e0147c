/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Makes and frees slabs, large blocks and descriptors through this CPU's stock.
 * Call these functions with no lock held.
 */
#ifndef ASHLAR_CORE_STOCK_H
#define ASHLAR_CORE_STOCK_H

#include <core/slab/slab.h>

struct stock;

/* A new descriptor is zeroed. */
struct ashlar_slab *ashlar_descriptor_alloc(gfp_t gfp);
void ashlar_descriptor_free(struct ashlar_slab *slab);

/*
 * Makes a slab of up to @capacity objects. It has no owner yet, and is on no
 * list.
 */
struct ashlar_slab *ashlar_slab_create(struct pool *pool, unsigned int capacity,
				       gfp_t gfp);

/* Frees the slabs that ashlar_slab_discard() has listed. Returns their bytes. */
size_t ashlar_slabs_destroy(struct list_head *discarded);

/* Frees pages that were part of a slab. */
void ashlar_slab_pages_put(void *start, size_t size);

/* Makes a large block from the stock and counts it as live, or returns NULL. */
struct ashlar_slab *ashlar_stock_take_block(size_t size);

/*
 * Frees a large block that can no longer be found by its address, and its
 * descriptor.
 */
void ashlar_stock_put_block(struct ashlar_slab *block);

/* Adds to the count of live large blocks. */
void ashlar_stock_count_large(long blocks, long bytes);

/*
 * Tells whether @size more bytes complete a step of growth, and if so starts
 * the next.
 */
bool ashlar_stock_step_is_due(size_t size);

/* Gives back the runs that this CPU keeps for large blocks. */
void ashlar_stock_drain_blocks(void);

/*
 * Empties @stock, which is no CPU's; or this CPU's, if it is NULL. Returns the
 * bytes freed.
 */
size_t ashlar_stock_drain(struct stock *stock);

/* These count the large blocks that no stock counts. */
extern atomic_long_t ashlar_large_blocks, ashlar_large_bytes;

#endif /* ASHLAR_CORE_STOCK_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Making and freeing slabs, page runs and descriptors through this CPU's stock.
 * Call with no lock held.
 */
#ifndef ASHLAR_CORE_STOCK_H
#define ASHLAR_CORE_STOCK_H

#include <core/slab/slab.h>

struct stock;

/* A new descriptor is zeroed. */
struct ashlar_slab *ashlar_descriptor_alloc(gfp_t gfp);
void ashlar_descriptor_free(struct ashlar_slab *slab);

/* The slab has up to @capacity objects and no owner yet, and is on no list. */
struct ashlar_slab *ashlar_slab_create(struct pool *pool, unsigned int capacity,
				       gfp_t gfp);

/* Frees the slabs that ashlar_slab_discard() has listed. Returns their bytes. */
size_t ashlar_slabs_destroy(struct list_head *discarded);

/* Frees pages that were part of a slab. */
void ashlar_slab_pages_put(void *start, size_t size);

/* A page run and its descriptor, counted as a live block; or NULL. */
struct ashlar_slab *ashlar_stock_take_block(size_t size);

/* Frees a page run that is no longer listed, and its descriptor. */
void ashlar_stock_put_block(struct ashlar_slab *block);

/* Adds to the count of live large blocks. */
void ashlar_stock_count_large(long blocks, long bytes);

/* Whether @size more bytes complete a step of growth, which starts the next. */
bool ashlar_stock_step_is_due(size_t size);

/* Returns the runs that this CPU keeps for large blocks. */
void ashlar_stock_drain_blocks(void);

/* Empties a stock that is no CPU's, or this CPU's if that is NULL. */
size_t ashlar_stock_drain(struct stock *stock);

/* The large blocks that no heap's stock has counted. */
extern atomic_long_t ashlar_large_blocks, ashlar_large_bytes;

#endif /* ASHLAR_CORE_STOCK_H */

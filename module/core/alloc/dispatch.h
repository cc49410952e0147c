/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The slow paths for blocks of any size. They add no red zone, expect flags and
 * alignments to have been checked, and leave errno alone when they fail.
 */
#ifndef ASHLAR_CORE_DISPATCH_H
#define ASHLAR_CORE_DISPATCH_H

#include <core/slab/descriptor.h>

void *ashlar_block_alloc(size_t size, size_t align, gfp_t gfp);

/*
 * Allocates an object of @pool, of which @size bytes are wanted, and returns
 * its link.
 */
struct link *ashlar_object_alloc(struct pool *pool, size_t size, gfp_t gfp);

/*
 * Returns the descriptor of a live block or cache object. For any other
 * pointer, it reports the misuse and returns NULL.
 */
struct ashlar_slab *ashlar_block_find(const void *p);

size_t ashlar_block_size(const struct ashlar_slab *slab);
void ashlar_block_free(struct ashlar_slab *slab, void *p);
void *ashlar_block_realloc(struct ashlar_slab *slab, void *p, size_t size,
			   gfp_t gfp);

#endif /* ASHLAR_CORE_DISPATCH_H */

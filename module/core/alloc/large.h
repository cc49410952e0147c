/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Blocks that are too large for a size class. Call these functions with no lock
 * held.
 */
#ifndef ASHLAR_CORE_LARGE_H
#define ASHLAR_CORE_LARGE_H

#include <core/slab/descriptor.h>

void *ashlar_large_alloc(size_t size, size_t align, gfp_t gfp);
void ashlar_large_free(struct ashlar_slab *block);
void *ashlar_large_resize(struct ashlar_slab *block, size_t size, gfp_t gfp);

/* Returns the descriptor of the vmalloc block that starts at @address, or NULL. */
struct ashlar_slab *ashlar_vmalloc_find(const void *address);

/* Returns the number of live large blocks, and their size in *@bytes. */
size_t ashlar_large_count(size_t *bytes);

static inline size_t large_size(const struct ashlar_slab *block)
{
	return block->start + block->size - block->base;
}

#endif /* ASHLAR_CORE_LARGE_H */

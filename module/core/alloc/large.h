/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Blocks too large for a size class. Call with no lock held. */
#ifndef ASHLAR_CORE_LARGE_H
#define ASHLAR_CORE_LARGE_H

#include <core/slab/descriptor.h>

void *large_alloc(size_t size, size_t align, gfp_t gfp);
void large_free(struct ashlar_slab *block);
void *large_resize(struct ashlar_slab *block, size_t size, gfp_t gfp);

/* The descriptor of the huge block that starts at @address, or NULL. */
struct ashlar_slab *huge_find(const void *address);

/* Waits until the huge blocks that were freed are unmapped. */
void large_flush(void);

static inline size_t large_size(const struct ashlar_slab *block)
{
	return block->start + block->size - block->base;
}

#endif /* ASHLAR_CORE_LARGE_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The geometry of a pool: how large its slabs and its bins are. */
#include <linux/mm.h>

#include "pool.h"

/*
 * Small slabs empty sooner, and a fragmented kernel can still find them. They
 * grow past the minimum only to waste less than a part in SLAB_WASTE.
 */
#define MIN_SLAB_SIZE SZ_16K
#define MAX_SLAB_SIZE SZ_64K
#define SLAB_WASTE 64

/* Enough to ride out the bursts of frees that compilers make. */
#define BIN_BYTES SZ_64K
#define MIN_BIN_ROOM 4
#define MAX_BIN_ROOM 256

struct pool class_pools[NR_CLASSES];

/* @pool is zeroed. */
void pool_init(struct pool *pool, const char *name, unsigned int id,
	       size_t stride)
{
	INIT_LIST_HEAD(&pool->shared);
	spin_lock_init(&pool->lock);
	pool->name = name;
	pool->id = id;
	pool->stride = stride;
	pool->bin_room = clamp_t(u32, BIN_BYTES / pool->stride, MIN_BIN_ROOM,
				 MAX_BIN_ROOM);
}

unsigned int pool_slab_capacity(const struct pool *pool)
{
	u32 size = PAGE_ALIGN(max_t(u32, pool->stride, MIN_SLAB_SIZE));

	while (size % pool->stride > size / SLAB_WASTE && size < MAX_SLAB_SIZE)
		size += PAGE_SIZE;
	return size / pool->stride;
}

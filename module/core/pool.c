// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The geometry of a pool: how large its slabs and its bins are. */
#include <linux/mm.h>

#include "pool.h"

/*
 * Small slabs empty sooner and large ones cost less to make, so a slab is a
 * share of what its pool already has. It grows past that only to waste less
 * than a part in SLAB_WASTE.
 */
#define MIN_SLAB_SIZE SZ_4K
#define FULL_SLAB_SIZE SZ_32K
#define SLAB_SHARE 128
#define MIN_OBJECTS 4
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
	size_t share = atomic_long_read(&pool->bytes) / SLAB_SHARE;
	size_t least = pool->stride * MIN_OBJECTS;
	u32 size = clamp_t(size_t, max(share, least), MIN_SLAB_SIZE,
			   FULL_SLAB_SIZE);

	size = PAGE_ALIGN(max(size, pool->stride));
	while (size % pool->stride > size / SLAB_WASTE && size < MAX_SLAB_SIZE)
		size += PAGE_SIZE;
	return size / pool->stride;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The geometry of a pool: how large its slabs and its bins are. */
#include <linux/mm.h>

#include "freelist.h"
#include "pool.h"

/*
 * Small slabs empty sooner and large ones cost less to make, so a slab is a
 * share of what its CPU has already taken. It grows past that only to waste
 * less than a part in SLAB_WASTE, and at most doubles what was taken.
 */
#define FULL_SLAB_SIZE SZ_32K
#define SLAB_SHARE 128
#define MIN_OBJECTS 4
#define SLAB_WASTE 64

/* Enough for compilers' bursts of frees, yet still in the cache at a flush. */
#define BIN_BYTES SZ_64K
#define MIN_BIN_ROOM 4
#define MAX_BIN_ROOM 128

struct pool ashlar_class_pools[NR_CLASSES];
unsigned long ashlar_secret __read_mostly;
const struct link ashlar_list_end;
bool ashlar_any_sparse;

/* @pool is zeroed. */
void ashlar_pool_init(struct pool *pool, const char *name, unsigned int id,
		      size_t stride)
{
	INIT_LIST_HEAD(&pool->shared);
	INIT_LIST_HEAD(&pool->sparse);
	spin_lock_init(&pool->lock);
	pool->name = name;
	pool->id = id;
	pool->node = NUMA_NO_NODE;
	pool->stride = stride;
	pool->bin_room = clamp_t(u32, BIN_BYTES / pool->stride, MIN_BIN_ROOM,
				 MAX_BIN_ROOM);
}

/* The objects in the next slab of a CPU that has taken @taken from @pool. */
unsigned int ashlar_pool_slab_capacity(const struct pool *pool, size_t taken)
{
	size_t bytes = (taken ?: 1) * pool->stride;
	size_t least = pool->stride * MIN_OBJECTS;
	u32 size =
		min_t(size_t, max(bytes / SLAB_SHARE, least), FULL_SLAB_SIZE);

	size = PAGE_ALIGN(clamp_t(size_t, size, pool->stride, bytes));
	while (size % pool->stride > size / SLAB_WASTE &&
	       size < min_t(size_t, bytes, MAX_SLAB_SIZE))
		size += PAGE_SIZE;
	return size / pool->stride;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Sets up pools, and decides how large their slabs and their bins are. */
#include <linux/mm.h>

#include "freelist.h"
#include "pool.h"

struct pool ashlar_class_pools[NR_CLASSES];
unsigned long ashlar_secret __read_mostly;
const struct link ashlar_list_end;
bool ashlar_any_sparse;

/* Sets up @pool, which the caller has zeroed. */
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
	pool->bin_room = clamp_t(u32, BIN_BYTES / pool->stride, MIN_OBJECTS,
				 MAX_BIN_ROOM);
}

/*
 * Returns the number of objects for the next slab of a CPU that has @taken
 * objects from @pool. The slab at most doubles that number, so a CPU that
 * allocates little holds little.
 */
unsigned int ashlar_pool_slab_capacity(const struct pool *pool, size_t taken)
{
	size_t bytes = (taken ?: 1) * pool->stride;
	size_t least = pool->stride * MIN_OBJECTS;
	u32 size =
		min_t(size_t, max(bytes / SLAB_SHARE, least), MAX_CLASS_SIZE);

	if (pool->within_pages && PAGE_SIZE % pool->stride)
		return PAGE_SIZE / pool->stride ?: 1;
	size = PAGE_ALIGN(clamp_t(size_t, size, pool->stride, bytes));
	while (size % pool->stride > size / SLAB_WASTE &&
	       size < min_t(size_t, bytes, MAX_SLAB_SIZE))
		size += PAGE_SIZE;
	return size / pool->stride;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A bin takes objects of any node. So a size class or cache that is asked for a
 * certain node gets a further cache, called NAME@NODE, whose pages come from it.
 */
#include <linux/xarray.h>

#include <core/alloc/cache.h>
#include <core/alloc/cache_fastpath.h>
#include <core/cpu/heap.h>

#include "glue.h"

/* The lock may be held around any of Ashlar's, in any context. */
#define GFP_LOCKED (GFP_NOWAIT | __GFP_NOWARN)
static DEFINE_XARRAY_FLAGS(node_caches, XA_FLAGS_LOCK_IRQ);

static unsigned long index_of(const struct pool *pool, int node)
{
	return (unsigned long)pool->id * nr_node_ids + node;
}

static struct ashlar_cache *create(const struct pool *pool, int node)
{
	char name[ASHLAR_NAME_MAX + 1];
	struct cache_spec spec = {
		.name = name,
		.size = pool->stride,
		/* At least that of every object of @pool. */
		.align = min_t(u32, pool->stride & -pool->stride, SZ_4K),
		.ctor = pool->ctor,
		.retire = pool->retire,
		.node = node,
	};
	struct ashlar_cache *cache;

	if (pool_is_cache(pool)) {
		spec.size = container_of(pool, struct ashlar_cache, pool)->size;
		snprintf(name, sizeof(name), "%.50s@%d", pool->name, node);
	} else {
		snprintf(name, sizeof(name), "size-%u@%d", pool->stride, node);
	}
	cache = ashlar_cache_new(&spec, GFP_LOCKED);
	if (cache)
		cache->pool.within_pages = pool->within_pages;
	return cache;
}

/* NULL if it cannot be made just now. */
struct ashlar_cache *ashlar_cache_on_node(const struct pool *pool, int node)
{
	unsigned long index = index_of(pool, node), flags;
	struct ashlar_cache *cache;

	if ((unsigned int)node >= nr_node_ids)
		return NULL;
	cache = xa_load(&node_caches, index);
	if (likely(cache))
		return cache;

	xa_lock_irqsave(&node_caches, flags);
	cache = xa_load(&node_caches, index);
	/* The place comes first, since a cache cannot be destroyed here. */
	if (!cache && !__xa_insert(&node_caches, index, NULL, GFP_LOCKED)) {
		cache = create(pool, node);
		__xa_store(&node_caches, index, cache, GFP_LOCKED);
	}
	xa_unlock_irqrestore(&node_caches, flags);
	return cache;
}

#define for_each_on_node(index, each, cache)           \
	xa_for_each_range(&node_caches, index, each,   \
			  index_of(&(cache)->pool, 0), \
			  index_of(&(cache)->pool, nr_node_ids - 1))

/* Those of @cache itself too. */
long ashlar_count_live_on_nodes(struct ashlar_cache *cache)
{
	long live = ashlar_heaps_count_live(&cache->pool);
	struct ashlar_cache *each;
	unsigned long index;

	for_each_on_node(index, each, cache)
		live += ashlar_heaps_count_live(&each->pool);
	return live;
}

void ashlar_destroy_on_nodes(struct ashlar_cache *cache)
{
	struct ashlar_cache *each;
	unsigned long index;

	for_each_on_node(index, each, cache)
		ashlar_cache_destroy(xa_erase_irq(&node_caches, index));
}

/* One with live objects stays, to be reported as a leak. */
void ashlar_nodes_exit(void)
{
	struct ashlar_cache *each;
	unsigned long index;

	xa_for_each(&node_caches, index, each)
		if (!ashlar_heaps_count_live(&each->pool))
			ashlar_cache_destroy(each);
	xa_destroy(&node_caches);
}

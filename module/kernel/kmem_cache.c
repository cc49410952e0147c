// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The caches of <ashlar/slab.h>. The client holds a real cache of SLUB's, so it
 * may pass that to any part of the kernel, and one of Ashlar's stands beside it
 * as its twin. A cache that has no twin simply stays on SLUB.
 */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mutex.h>

#include <core/alloc/cache.h>
#include <core/alloc/cache_fastpath.h>
#include <core/cpu/reclaim.h>

#include "glue.h"

/* The others choose a zone, or ask for SLUB's own debugging. */
#define SLAB_SERVED                                               \
	(SLAB_HWCACHE_ALIGN | SLAB_TYPESAFE_BY_RCU | SLAB_PANIC | \
	 SLAB_RECLAIM_ACCOUNT | SLAB_ACCOUNT | SLAB_HINTS)

/* A twin is within so many slots of its hash, and never moves: readers need no lock. */
#define TWIN_BITS 10
#define TWIN_WINDOW 8

static struct twin {
	struct kmem_cache *slub;
	struct ashlar_cache *cache;
	/* SLAB_ACCOUNT adds __GFP_ACCOUNT to every request. */
	gfp_t implied;
} twins[BIT(TWIN_BITS) + TWIN_WINDOW];

static DEFINE_MUTEX(twins_lock);

/* The first slot in the window of @slub that holds @key, or NULL. */
static __always_inline struct twin *find_slot(const struct kmem_cache *slub,
					      const struct kmem_cache *key)
{
	struct twin *twin = &twins[hash_ptr(slub, TWIN_BITS)];

	for (int i = 0; i < TWIN_WINDOW; i++, twin++)
		if (likely(READ_ONCE(twin->slub) == key))
			return twin;
	return NULL;
}

/* @slub is not NULL. */
static __always_inline struct ashlar_cache *
twin_of(const struct kmem_cache *slub)
{
	struct twin *twin = find_slot(slub, slub);

	return twin ? twin->cache : NULL;
}

static size_t alignment_for(size_t size, size_t align, slab_flags_t flags)
{
	/* Small objects share a line, but do not cross into the next. */
	if (flags & SLAB_HWCACHE_ALIGN)
		align = max(align, min_t(size_t, roundup_pow_of_two(size),
					 cache_line_size()));
	return max3(align, sizeof(long), (size_t)arch_slab_minalign());
}

/* Objects that would cross into another page stay on SLUB: see kmalloc.c. */
static struct ashlar_cache *create_twin(const struct cache_spec *spec)
{
	struct ashlar_cache *cache = ashlar_cache_new(spec, GFP_KERNEL);

	if (!cache || cache->pool.stride > PAGE_SIZE) {
		ashlar_cache_destroy(cache);
		return NULL;
	}
	cache->pool.within_pages = true;
	return cache;
}

static bool add_twin(struct kmem_cache *slub, const struct cache_spec *spec,
		     slab_flags_t flags)
{
	struct ashlar_cache *cache = create_twin(spec);
	struct twin *twin;

	if (!cache)
		return false;
	mutex_lock(&twins_lock);
	twin = find_slot(slub, NULL);
	if (twin) {
		twin->cache = cache;
		twin->implied = flags & SLAB_ACCOUNT ? __GFP_ACCOUNT : 0;
		WRITE_ONCE(twin->slub, slub);
	}
	mutex_unlock(&twins_lock);
	if (!twin)
		ashlar_cache_destroy(cache);
	return twin;
}

struct kmem_cache *ashlar_kmem_cache_adopt(struct kmem_cache *slub,
					   const char *name, unsigned int size,
					   unsigned int align,
					   slab_flags_t flags,
					   void (*ctor)(void *))
{
	char short_name[ASHLAR_NAME_MAX + 1];
	struct cache_spec spec = {
		.name = short_name,
		.size = size,
		.ctor = ctor,
		.node = NUMA_NO_NODE,
	};

	if (!slub)
		return NULL;
	strscpy(short_name, name, sizeof(short_name));
	spec.align = alignment_for(size, align, flags);
	if (flags & SLAB_TYPESAFE_BY_RCU)
		spec.retire = ashlar_slab_retire;
	if (flags & ~SLAB_SERVED || !add_twin(slub, &spec, flags))
		pr_info("cache %s stays on SLUB\n", name);
	return slub;
}

/* As in SLUB, a cache with live objects is left for them. */
void ashlar_kmem_cache_destroy(struct kmem_cache *slub)
{
	struct twin *twin = slub ? find_slot(slub, slub) : NULL;

	if (twin) {
		struct ashlar_cache *cache = twin->cache;
		long live = ashlar_count_live_on_nodes(cache);

		/* They may be on their way, through kfree_rcu() or kfree_nolock(). */
		if (live) {
			ashlar_kfree_flush();
			rcu_barrier();
			live = ashlar_count_live_on_nodes(cache);
		}
		mutex_lock(&twins_lock);
		WRITE_ONCE(twin->slub, NULL);
		mutex_unlock(&twins_lock);
		if (!WARN(live,
			  pr_fmt("destroying %s, which has %ld live objects\n"),
			  cache->name, live)) {
			ashlar_destroy_on_nodes(cache);
			ashlar_cache_destroy(cache);
		}
	}
	kmem_cache_destroy(slub);
}

/* Returns 0 if the cache has no slab left. */
int ashlar_kmem_cache_shrink(struct kmem_cache *slub)
{
	struct ashlar_cache *cache = twin_of(slub);
	int left = kmem_cache_shrink(slub);

	if (!cache)
		return left;
	ashlar_reclaim_all(GFP_KERNEL);
	return left || ashlar_count_live_on_nodes(cache);
}

/* The twin, if it can serve @gfp. */
static __always_inline struct ashlar_cache *
twin_for(const struct kmem_cache *slub, gfp_t gfp)
{
	struct twin *twin = find_slot(slub, slub);

	if (unlikely(!twin || !gfp_is_served(gfp) ||
		     needs_charging(gfp | twin->implied) ||
		     (gfp & __GFP_ZERO && twin->cache->pool.ctor)))
		return NULL;
	return twin->cache;
}

/* An object that no cgroup is charged for goes on the root's list of any @lru. */
void *ashlar_kmem_cache_alloc(struct kmem_cache *slub, struct list_lru *lru,
			      gfp_t gfp)
{
	struct ashlar_cache *cache = twin_for(slub, gfp);

	if (unlikely(!cache))
		return kmem_cache_alloc_lru(slub, lru, gfp & ~ASHLAR_GFP_SLUB);
	return ashlar_cache_alloc(cache, gfp);
}

void *ashlar_kmem_cache_alloc_node(struct kmem_cache *slub, gfp_t gfp, int node)
{
	struct ashlar_cache *cache = twin_for(slub, gfp);

	if (cache && !any_node_will_do(node))
		cache = ashlar_cache_on_node(&cache->pool, node);
	if (!cache)
		return kmem_cache_alloc_node(slub, gfp & ~ASHLAR_GFP_SLUB,
					     node);
	return ashlar_cache_alloc(cache, gfp);
}

int ashlar_kmem_cache_alloc_bulk(struct kmem_cache *slub, gfp_t gfp, size_t n,
				 void **objects)
{
	struct ashlar_cache *cache = twin_for(slub, gfp);

	if (!cache)
		return kmem_cache_alloc_bulk(slub, gfp & ~ASHLAR_GFP_SLUB, n,
					     objects);
	return ashlar_cache_alloc_bulk(cache, gfp, n, objects);
}

static noinline void free_slow(struct kmem_cache *slub,
			       struct ashlar_cache *cache, void *p)
{
	struct ashlar_slab *slab = is_vmalloc_addr(p) ? NULL : slab_of(p);

	if (!slab)
		return kmem_cache_free(slub, p);
	if (!cache)
		return ashlar_home_misuse("object freed to the wrong cache", p);
	if (slab->pool && slab->pool->node != NUMA_NO_NODE)
		cache = ashlar_cache_on_node(&cache->pool, slab->pool->node) ?:
				cache;
	ashlar_cache_free(cache, p);
}

void ashlar_kmem_cache_free(struct kmem_cache *slub, void *p)
{
	struct ashlar_cache *cache = twin_of(slub);

	if (unlikely(!cache || !cache_free_to_bin(cache, p)))
		free_slow(slub, cache, p);
}

/* With no @slub, this is kfree_bulk(). */
void ashlar_kmem_cache_free_bulk(struct kmem_cache *slub, size_t n,
				 void **objects)
{
	struct ashlar_cache *cache = slub ? twin_of(slub) : NULL;
	void **end = objects + n;

	while (objects < end) {
		size_t own = 0;

		while (cache && objects + own < end &&
		       cache_slab_of(cache, objects[own]))
			own++;
		if (own)
			ashlar_cache_free_bulk(cache, own, objects);
		else if (slub && *objects)
			free_slow(slub, cache, *objects);
		else
			ashlar_kfree(*objects);
		objects += own ?: 1;
	}
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Object caches. Each is a named pool, with a bin of its own in each CPU's heap. */
#include <ashlar/cache.h>
#include <linux/errno.h>
#include <linux/log2.h>
#include <linux/printk.h>

#include "cache_fastpath.h"
#include "dispatch.h"
#include "cache.h"
#include "redzone.h"
#include <core/slab/poison.h>

static u64 reciprocal_of(u32 divisor)
{
	return U64_MAX / divisor + 1;
}

/*
 * This lock guards caches[]. ashlar_cache_visit_next() takes heaps_lock under
 * it.
 */
static DEFINE_SPINLOCK(caches_lock);
static struct ashlar_cache *caches[MAX_CACHES];
/* No cache has ever had this index or a higher one. */
static unsigned int caches_end;

static bool cache_register(struct ashlar_cache *cache)
{
	unsigned int index = 0;
	unsigned long flags;

	spin_lock_irqsave(&caches_lock, flags);
	while (index < MAX_CACHES && caches[index])
		index++;
	if (index < MAX_CACHES) {
		cache->pool.id = NR_CLASSES + index;
		caches[index] = cache;
		WRITE_ONCE(caches_end, max(caches_end, index + 1));
	}
	spin_unlock_irqrestore(&caches_lock, flags);
	return index < MAX_CACHES;
}

struct ashlar_cache *ashlar_cache_new(const struct cache_spec *spec, gfp_t gfp)
{
	size_t align = spec->align ?: MIN_ALIGN, room, stride;
	bool keeps_bytes = spec->ctor || spec->retire;
	struct ashlar_cache *cache;

	if (!spec->name || !*spec->name || !spec->size ||
	    spec->size > MAX_OBJECT_SIZE || !is_power_of_2(align) ||
	    align > SZ_4K)
		return ashlar_home_fail(EINVAL);
	if (strnlen(spec->name, ASHLAR_NAME_MAX + 1) > ASHLAR_NAME_MAX)
		return ashlar_home_fail(ENAMETOOLONG);

	cache = ashlar_alloc_aligned(sizeof(*cache), __alignof__(*cache),
				     gfp | __GFP_ZERO);
	if (!cache)
		return NULL;
	memcpy(cache->name, spec->name, strlen(spec->name));
	cache->size = spec->size;

	/* The link overlays a free object, unless its bytes must survive. */
	room = ALIGN(spec->size + REDZONE_SIZE, sizeof(long));
	stride = keeps_bytes ? room + sizeof(struct link) :
			       max(room, sizeof(struct link));
	ashlar_pool_init(&cache->pool, cache->name, NR_CLASSES,
			 ALIGN(stride, align));
	cache->pool.link_offset = keeps_bytes ? room : 0;
	cache->pool.ctor = spec->ctor;
	cache->pool.retire = spec->retire;
	cache->pool.node = spec->node;
	cache->reciprocal = reciprocal_of(cache->pool.stride);

	if (!cache_register(cache)) {
		ashlar_free(cache);
		return ashlar_home_fail(ENOSPC);
	}
	return cache;
}

struct ashlar_cache *ashlar_cache_create(const char *name, size_t size,
					 size_t align, void (*ctor)(void *))
{
	const struct cache_spec spec = {
		.name = name,
		.size = size,
		.align = align,
		.ctor = ctor,
		.node = NUMA_NO_NODE,
	};

	return ashlar_cache_new(&spec, GFP_KERNEL);
}

static void *cache_alloc_from_slabs(struct ashlar_cache *cache, gfp_t gfp)
{
	struct pool *pool = &cache->pool;
	void *p;

	if (ashlar_home_reentered())
		return NULL;
	p = ashlar_object_alloc(pool, cache->size, gfp);
	if (!p)
		return NULL;
	p -= pool->link_offset;
	if (ASHLAR_SHADOWED)
		ashlar_poison_lift(pool, p);
	return p;
}

static noinline void *cache_alloc_slow(struct ashlar_cache *cache, gfp_t gfp)
{
	struct pool *pool = &cache->pool;
	void *p;

	if (!ashlar_gfp_valid(gfp))
		return ashlar_home_fail(EINVAL);
	if (gfp & __GFP_ZERO && pool->ctor) {
		pr_warn_once("%s has a constructor: refusing __GFP_ZERO\n",
			     cache->name);
		return ashlar_home_fail(EINVAL);
	}
	if (!pool->link_offset)
		gfp = gfp_with_init(gfp);

	p = cache_alloc_from_bin(cache) ?: cache_alloc_from_slabs(cache, gfp);
	if (!p)
		return ashlar_home_fail(ENOMEM);
	if (gfp & __GFP_ZERO)
		memset(p, 0, pool->link_offset ?: pool->stride);
	return ASHLAR_SHADOWED ? ashlar_redzone_set(p, cache->size) : p;
}

void *ashlar_cache_alloc(struct ashlar_cache *cache, gfp_t gfp)
{
	might_alloc(gfp);
	if (unlikely(!ashlar_gfp_plain(gfp)))
		return cache_alloc_slow(cache, gfp);
	return cache_alloc_from_bin(cache) ?: cache_alloc_slow(cache, gfp);
}

static noinline void cache_free_slow(struct ashlar_cache *cache, void *p)
{
	struct ashlar_slab *slab = is_vmalloc_addr(p) ? NULL : slab_of(p);

	if (is_vmalloc_addr(p) || (slab && slab->pool != &cache->pool))
		ashlar_home_misuse("object freed to the wrong cache", p);
	else
		ashlar_free_slow(p);
}

void ashlar_cache_free(struct ashlar_cache *cache, void *p)
{
	if (unlikely(!cache_free_to_bin(cache, p)) && p)
		cache_free_slow(cache, p);
}

int ashlar_cache_destroy(struct ashlar_cache *cache)
{
	unsigned long flags;
	long live;

	if (!cache)
		return 0;
	if (ashlar_home_reentered())
		return -EBUSY;
	live = ashlar_heaps_count_live(&cache->pool);
	if (live) {
		pr_warn("cannot destroy %s, which has %ld live objects\n",
			cache->name, live);
		return -EBUSY;
	}
	/*
	 * A cache that cannot be removed whole keeps its index, but is no
	 * longer reported.
	 */
	if (!ashlar_heaps_forget(&cache->pool)) {
		WRITE_ONCE(cache->abandoned, true);
		return 0;
	}

	spin_lock_irqsave(&caches_lock, flags);
	caches[cache->pool.id - NR_CLASSES] = NULL;
	spin_unlock_irqrestore(&caches_lock, flags);
	ashlar_free(cache);
	ashlar_home_publish();
	return 0;
}

bool ashlar_cache_visit_next(unsigned int *index, cache_fn fn, void *context)
{
	struct ashlar_cache *cache = NULL;
	unsigned long flags;

	while (!cache && *index < READ_ONCE(caches_end)) {
		spin_lock_irqsave(&caches_lock, flags);
		cache = caches[(*index)++];
		if (cache && READ_ONCE(cache->abandoned))
			cache = NULL;
		if (cache)
			fn(&cache->pool, cache->size, context);
		spin_unlock_irqrestore(&caches_lock, flags);
	}
	return cache;
}

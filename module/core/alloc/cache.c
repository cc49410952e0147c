// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Object caches: named pools, with bins of their own in each CPU's heap. */
#include <ashlar/cache.h>
#include <linux/errno.h>
#include <linux/log2.h>

#include "fastpath.h"
#include "dispatch.h"
#include "cache.h"
#include "redzone.h"
#include <core/slab/poison.h>

#define MAX_OBJECT_SIZE SZ_1M

struct ashlar_cache {
	struct pool pool;
	u64 reciprocal;
	size_t size;
	bool abandoned;
	char name[ASHLAR_NAME_MAX + 1];
};

static u64 reciprocal_of(u32 divisor)
{
	return U64_MAX / divisor + 1;
}

/* As in slab_has_object(), but in 64 bits, which suit any stride. */
static __always_inline bool is_multiple(u64 n, u64 reciprocal)
{
	return n * reciprocal < reciprocal;
}

/* Taken before heaps_lock, by ashlar_cache_visit_next(). */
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

struct ashlar_cache *ashlar_cache_create(const char *name, size_t size,
					 size_t align, void (*ctor)(void *))
{
	struct ashlar_cache *cache;
	size_t room, stride;

	align = align ?: MIN_ALIGN;
	if (!name || !*name || !size || size > MAX_OBJECT_SIZE ||
	    !is_power_of_2(align) || align > SZ_4K)
		return ashlar_home_fail(EINVAL);
	if (strnlen(name, ASHLAR_NAME_MAX + 1) > ASHLAR_NAME_MAX)
		return ashlar_home_fail(ENAMETOOLONG);

	cache = ashlar_alloc(sizeof(*cache), GFP_KERNEL | __GFP_ZERO);
	if (!cache)
		return NULL;
	memcpy(cache->name, name, strlen(name));
	cache->size = size;

	/* The link overlays a free object, unless that has been constructed. */
	room = ALIGN(size + REDZONE_SIZE, sizeof(long));
	stride = ctor ? room + sizeof(struct link) :
			max(room, sizeof(struct link));
	ashlar_pool_init(&cache->pool, cache->name, NR_CLASSES,
			 ALIGN(stride, align));
	cache->pool.link_offset = ctor ? room : 0;
	cache->pool.ctor = ctor;
	cache->reciprocal = reciprocal_of(cache->pool.stride);

	if (!cache_register(cache)) {
		ashlar_free(cache);
		return ashlar_home_fail(ENOSPC);
	}
	return cache;
}

static noinline void *cache_alloc_slow(struct ashlar_cache *cache, gfp_t gfp)
{
	struct pool *pool = &cache->pool;
	void *p;

	if (!ashlar_gfp_valid(gfp) || (gfp & __GFP_ZERO && pool->ctor))
		return ashlar_home_fail(EINVAL);
	if (ashlar_home_reentered())
		return ashlar_home_fail(ENOMEM);
	p = ashlar_object_alloc(pool, cache->size, gfp);
	if (!p)
		return ashlar_home_fail(ENOMEM);
	p -= pool->link_offset;
	if (ASHLAR_SHADOWED)
		ashlar_poison_lift(pool, p);
	if (gfp & __GFP_ZERO)
		memset(p, 0, pool->stride);
	return ASHLAR_SHADOWED ? ashlar_redzone_set(p, cache->size) : p;
}

void *ashlar_cache_alloc(struct ashlar_cache *cache, gfp_t gfp)
{
	unsigned long flags;
	struct bin *bin;
	void *link;

	might_sleep_if(gfpflags_allow_blocking(gfp));
	if (ASHLAR_SHADOWED || unlikely(!ashlar_gfp_plain(gfp)))
		return cache_alloc_slow(cache, gfp);

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = masked_cache_bin(this_heap(), &cache->pool,
			       ashlar_sampling.fast_caches);
	link = likely(bin) ? bin_pop(bin) : NULL;
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	if (unlikely(!link))
		return cache_alloc_slow(cache, gfp);
	return link - cache->pool.link_offset;
}

static __always_inline bool cache_free_to_bin(struct ashlar_cache *cache,
					      void *p)
{
	struct link *link = p + cache->pool.link_offset;
	struct ashlar_slab *slab;
	unsigned long flags;
	struct bin *bin;
	bool done;

	if (ASHLAR_SHADOWED || unlikely(in_nmi() || is_vmalloc_addr(p)))
		return false;
	slab = slab_of(p);
	if (unlikely(!slab || slab->pool != &cache->pool ||
		     (size_t)((void *)link - slab->base) >= slab_span(slab) ||
		     !is_multiple((void *)link - slab->base,
				  cache->reciprocal) ||
		     link_is_sealed(link)))
		return false;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = heap_cache_bin(this_heap(), &cache->pool);
	done = likely(bin) && bin_push(bin, link);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return done;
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
	if (likely(p) && unlikely(!cache_free_to_bin(cache, p)))
		cache_free_slow(cache, p);
}

int ashlar_cache_destroy(struct ashlar_cache *cache)
{
	unsigned long flags;

	if (!cache)
		return 0;
	if (ashlar_home_reentered() || ashlar_heaps_count_live(&cache->pool))
		return -EBUSY;
	/* What is left keeps the cache's place, but is no longer reported. */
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

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fast paths of caches. They leave every other case to ashlar_cache_alloc()
 * and ashlar_cache_free().
 */
#ifndef ASHLAR_CORE_CACHE_FASTPATH_H
#define ASHLAR_CORE_CACHE_FASTPATH_H

#include <ashlar/cache.h>

#include "fastpath.h"

struct ashlar_cache {
	struct pool pool;
	u64 reciprocal;
	size_t size;
	bool abandoned;
	char name[ASHLAR_NAME_MAX + 1];
};

/*
 * Returns this CPU's bin, or NULL if it has none or sampling is on. Needs the
 * local lock.
 */
static __always_inline struct bin *cache_alloc_bin(struct ashlar_cache *cache)
{
	return masked_cache_bin(this_heap(), &cache->pool,
				ashlar_sampling.fast_caches);
}

static __always_inline void *cache_alloc_from_bin(struct ashlar_cache *cache)
{
	unsigned long flags;
	struct bin *bin;
	void *link;

	if (ASHLAR_WATCHED)
		return NULL;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = cache_alloc_bin(cache);
	link = likely(bin) ? bin_pop(bin) : NULL;
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return likely(link) ? link - cache->pool.link_offset : NULL;
}

static __always_inline bool cache_frees_fast(void)
{
	return !ASHLAR_WATCHED && likely(!in_nmi()) && !want_init_on_free();
}

/* Returns the slab that @p lies in, or NULL if that is not one of @cache. */
static __always_inline struct ashlar_slab *
cache_slab_of(const struct ashlar_cache *cache, const void *p)
{
	struct ashlar_slab *slab = is_vmalloc_addr(p) ? NULL : slab_of(p);

	return likely(slab && slab->pool == &cache->pool) ? slab : NULL;
}

/*
 * Tests divisibility as slab_has_object() does, but in 64 bits, which suit any
 * stride.
 */
static __always_inline bool is_multiple(u64 n, u64 reciprocal)
{
	return n * reciprocal < reciprocal;
}

static __always_inline bool cache_free_to_bin(struct ashlar_cache *cache,
					      void *p)
{
	struct ashlar_slab *slab;
	unsigned long flags;
	struct link *link;
	struct bin *bin;
	bool done;

	if (!cache_frees_fast())
		return false;
	slab = cache_slab_of(cache, p);
	if (unlikely(!slab))
		return false;
	link = p + cache->pool.link_offset;
	if (unlikely((size_t)((void *)link - slab->base) >= slab_span(slab) ||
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

#endif /* ASHLAR_CORE_CACHE_FASTPATH_H */

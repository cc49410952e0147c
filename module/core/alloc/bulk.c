// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Allocates and frees many objects of a cache in one call. One hold of the
 * local lock serves no more than one bin or one slab has. The object at which
 * that stops takes the ordinary path, which refills the bin or reports the
 * mistake.
 */
#include <core/cpu/refill.h>

#include "cache_fastpath.h"

/*
 * Fills the array from @next with objects from the bin, and returns where it
 * stopped.
 */
static void **take_from_bin(struct ashlar_cache *cache, void **next, void **end)
{
	size_t link_offset = cache->pool.link_offset;
	unsigned long flags;
	struct bin *bin;
	void *link;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = cache_alloc_bin(cache);
	if (bin) {
		/* A copy of the bin can stay in registers. */
		struct bin copy = { .head = bin->head };
		void **first = next;

		while (next < end && (link = bin_pop(&copy)))
			*next++ = link - link_offset;
		if (next > first) {
			bin->head = copy.head;
			bin->room += next - first;
		}
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return next;
}

size_t ashlar_cache_alloc_bulk(struct ashlar_cache *cache, gfp_t gfp, size_t n,
			       void **objects)
{
	void **next = objects, **end = objects + n;

	might_alloc(gfp);
	while (next < end) {
		if (!ASHLAR_WATCHED && ashlar_gfp_plain(gfp))
			next = take_from_bin(cache, next, end);
		if (next == end)
			break;
		*next = ashlar_cache_alloc(cache, gfp);
		if (!*next) {
			ashlar_cache_free_bulk(cache, next - objects, objects);
			return 0;
		}
		next++;
	}
	return n;
}

/*
 * Makes a chain of the leading objects that are live in @slab. Returns where it
 * stopped.
 */
static void **gather(const struct ashlar_cache *cache,
		     const struct ashlar_slab *slab, void **next, void **end,
		     struct chain *chain)
{
	size_t span = slab_span(slab), link_offset = cache->pool.link_offset;
	void *start = slab->base - link_offset, **first = next;
	u64 reciprocal = cache->reciprocal;
	struct link *head = LIST_END;

	for (; next < end; next++) {
		size_t offset = *next - start;
		struct link *link;

		if (offset >= span || !is_multiple(offset, reciprocal))
			break;
		link = *next + link_offset;
		if (link_is_sealed(link))
			break;
		link_set(link, head);
		head = link;
	}
	*chain = (struct chain){ .first = head,
				 .last = *first + link_offset,
				 .count = next - first };
	return next;
}

/* Frees the leading objects that share a slab, and returns where it stopped. */
static void **free_neighbours(struct ashlar_cache *cache, void **next,
			      void **end)
{
	struct ashlar_slab *slab = cache_slab_of(cache, *next);
	LIST_HEAD(discarded);
	unsigned long flags;
	struct chain chain;
	struct bin *bin;

	if (!slab)
		return next;
	bin = heap_bin(heap_lock(&flags, &discarded), &cache->pool);
	if (bin && bin->pool) {
		next = gather(cache, slab, next, end, &chain);
		if (chain.count)
			ashlar_bin_free_chain(bin, slab, &chain, &discarded);
	}
	if (heap_unlock(flags, &discarded))
		ashlar_home_publish();
	return next;
}

void ashlar_cache_free_bulk(struct ashlar_cache *cache, size_t n,
			    void **objects)
{
	void **next = objects, **end = objects + n;

	while (next < end) {
		void **first = next;

		/* Only neighbours in a slab repay the slow path's lock. */
		if (cache_frees_fast() && end - next > 1 &&
		    (size_t)(next[1] - next[0] + PAGE_SIZE) <= 2 * PAGE_SIZE &&
		    !ashlar_home_reentered())
			next = free_neighbours(cache, next, end);
		if (next == first)
			ashlar_cache_free(cache, *next++);
	}
}

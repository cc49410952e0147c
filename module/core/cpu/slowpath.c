// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Allocates and frees objects when this CPU's bin is empty or full.
 *
 * An empty bin is refilled from a slab that it owns, or else from a shared slab
 * that it adopts (ownership.c). If no slab has a free object, a new slab is
 * made from this CPU's stock of pages (stock.c), which takes more from the page
 * allocator as it needs them.
 *
 * A full bin is flushed to its objects' slabs (refill.c). The pages of a slab
 * that is then empty go to the stock, and what the stock cannot hold goes on to
 * the page allocator.
 */
#include "ownership.h"
#include "reclaim.h"
#include "refill.h"
#include "slowpath.h"

/*
 * Returns this CPU's bin of @pool. A CPU that has none uses @passing for this
 * one call.
 */
static struct bin *find_bin(struct heap *heap, struct pool *pool,
			    struct bin *passing)
{
	struct bin *bin = heap_bin(heap, pool);

	if (unlikely(!bin)) {
		ashlar_bin_init(passing, pool);
		return passing;
	}
	if (unlikely(!bin->pool))
		ashlar_heap_add_bin(bin, pool);
	return bin;
}

/*
 * Allocates from the slabs that exist, and from @fresh if that is not NULL.
 * Leaves the bin's count of live objects in *@live.
 */
static struct link *alloc_from_slabs(struct pool *pool, gfp_t gfp,
				     struct ashlar_slab *fresh, long *live)
{
	struct bin *bin, passing;
	LIST_HEAD(discarded);
	bool extensible = true;
	unsigned long flags;
	struct heap *heap;
	struct link *link;

	heap = heap_lock(&flags, &discarded);
	while (unlikely(!heap_bin(heap, pool)) && extensible) {
		heap_unlock(flags, &discarded);
		INIT_LIST_HEAD(&discarded);
		extensible = ashlar_heap_extend(pool, gfp);
		heap = heap_lock(&flags, &discarded);
	}

	bin = find_bin(heap, pool, &passing);
	if (fresh)
		ashlar_slab_own(bin, fresh);
	link = ashlar_bin_alloc(bin);
	*live = ashlar_bin_live(bin);
	if (bin == &passing)
		ashlar_bin_destroy(bin, &discarded);
	heap_unlock(flags, &discarded);
	return link;
}

struct link *ashlar_heap_alloc(struct pool *pool, gfp_t gfp)
{
	struct ashlar_slab *fresh;
	unsigned int capacity;
	struct link *link;
	long live;

	link = alloc_from_slabs(pool, gfp, NULL, &live);
	if (likely(link))
		return link;

	/* A CPU that frees what others allocate is as busy as they are. */
	capacity = ashlar_pool_slab_capacity(pool, max(live, -live));
	ashlar_reclaim_for(PAGE_ALIGN(capacity * pool->stride), gfp);
	fresh = ashlar_slab_create(pool, capacity, gfp);
	if (!fresh && ashlar_reclaim_all(gfp))
		fresh = ashlar_slab_create(pool, capacity, gfp);
	/*
	 * Even if there is no new slab, reclaim may have shared some slabs of
	 * this pool.
	 */
	link = alloc_from_slabs(pool, gfp, fresh, &live);
	ashlar_home_publish();
	return link;
}

/* Frees an object. This cannot fail, since it works even with no heap. */
void ashlar_heap_free(struct pool *pool, struct link *link)
{
	struct bin *bin, passing;
	LIST_HEAD(discarded);
	unsigned long flags;

	bin = find_bin(heap_lock(&flags, &discarded), pool, &passing);
	ashlar_bin_free(bin, link, &discarded);
	if (bin == &passing)
		ashlar_bin_destroy(bin, &discarded);
	heap_unlock(flags, &discarded);

	/* A free may hold any lock, so it must not even wake kswapd. */
	if (bin == &passing && ashlar_home_wants_heap())
		ashlar_heap_extend(pool, __GFP_NOWARN);
	ashlar_home_publish();
}

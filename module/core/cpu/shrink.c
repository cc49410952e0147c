// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Takes the free pages out of slabs that a few live objects keep from being
 * freed. Those pages become holes, and the slab goes on with the rest. A slab
 * is searched once each time its live objects halve, so the frees pay for the
 * search.
 */
#include <linux/bitops.h>
#include <linux/sched.h>

#include "ownership.h"
#include "refill.h"
#include "shrink.h"
#include "stock.h"

#define MAX_OBJECTS (MAX_SLAB_SIZE / MIN_ALIGN)

/* Returns a bit for each page that the object at @index lies in. */
static unsigned long pages_of(unsigned int index, unsigned int stride)
{
	return GENMASK(((index + 1) * stride - 1) / PAGE_SIZE,
		       index * stride / PAGE_SIZE);
}

/*
 * Gives back the pages of @slab that have no live object, and returns a bit for
 * each.
 */
static unsigned long shrink_slab(struct bin *bin, struct ashlar_slab *slab,
				 struct list_head *discarded)
{
	unsigned long free_objects[MAX_OBJECTS / BITS_PER_LONG] = {};
	unsigned int stride = slab->pool->stride, index;
	struct link *link = ashlar_slab_collect(slab);
	struct chain chain = { .first = LIST_END };
	unsigned long live = 0, idle;

	for (; link_verify(link); link = link_next(link))
		__set_bit((u32)((void *)link - slab->base) / stride,
			  free_objects);
	for (index = 0; index < slab->capacity; index++)
		if (!test_bit(index, free_objects) &&
		    !(pages_of(index, stride) & slab->holes))
			live |= pages_of(index, stride);
	idle = live ? pages_of(0, slab_span(slab)) & ~live & ~slab->holes : 0;
	ashlar_slab_punch(slab, idle);
	for (unsigned long rest = idle; rest; rest &= rest - 1)
		ashlar_slab_pages_put(slab->base + __ffs(rest) * PAGE_SIZE,
				      PAGE_SIZE);

	while (index--) {
		if (!test_bit(index, free_objects) ||
		    pages_of(index, stride) & idle)
			continue;
		link = slab->base + index * stride;
		link_set(link, chain.first);
		chain.first = link;
		chain.last = chain.last ?: link;
		chain.count++;
	}
	if (chain.count)
		ashlar_slab_put(bin, slab, &chain, discarded);
	else
		bin->head = ashlar_slab_take(bin);
	return idle;
}

/* Searches up to *@count sparse slabs, and counts them off. */
static size_t shrink_pool(struct pool *pool, long *count)
{
	LIST_HEAD(discarded);
	struct ashlar_slab *slab;
	size_t pages = 0;
	struct bin bin;

	/* This bin belongs to no CPU, so it needs no lock. */
	ashlar_bin_init(&bin, pool);
	bin.shrinking = true;
	while (*count > 0 && (slab = ashlar_slab_adopt(&bin, &pool->sparse))) {
		pages += hweight_long(shrink_slab(&bin, slab, &discarded));
		ashlar_bin_drain(&bin, &discarded);
		--*count;
		cond_resched();
	}
	return pages * PAGE_SIZE + ashlar_slabs_destroy(&discarded);
}

size_t ashlar_shrink_sparse(long count)
{
	size_t freed = 0;

	if (!READ_ONCE(ashlar_any_sparse))
		return 0;
	WRITE_ONCE(ashlar_any_sparse, false);
	for (unsigned int id = 0; id < NR_CLASSES && count > 0; id++)
		if (!list_empty(&ashlar_class_pools[id].sparse))
			freed += shrink_pool(&ashlar_class_pools[id], &count);
	if (count <= 0)
		WRITE_ONCE(ashlar_any_sparse, true);
	return freed;
}

size_t ashlar_shrink_all(void)
{
	size_t freed = 0;

	for (unsigned int id = 0; id < NR_CLASSES; id++) {
		struct pool *pool = &ashlar_class_pools[id];
		long count = atomic_long_read(&pool->slabs);
		unsigned long flags;

		if (!count)
			continue;
		spin_lock_irqsave(&pool->lock, flags);
		list_splice_init(&pool->shared, &pool->sparse);
		spin_unlock_irqrestore(&pool->lock, flags);
		freed += shrink_pool(pool, &count);
	}
	return freed;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <trace/events/ashlar.h>

#include <core/base/pages.h>
#include "poison.h"
#include "remote.h"
#include "slab.h"

static_assert(MAX_SLAB_SIZE / PAGE_SIZE <= 16, "a page needs a bit in ->holes");
static_assert((MAX_SLAB_SIZE + MAX_CLASS_SIZE) * 1ULL * MAX_CLASS_SIZE <
		      U32_MAX,
	      "slab_has_object() must not wrap around");

static void count_slab(const struct ashlar_slab *slab, long sign)
{
	size_t holes = hweight_long(slab->holes) * PAGE_SIZE;
	struct pool *pool = slab->pool;

	atomic_long_add(sign, &pool->slabs);
	atomic_long_add(sign * (slab->capacity - slab_count_lost(slab)),
			&pool->capacity);
	atomic_long_add(sign * (slab_size(slab) - holes), &pool->bytes);
}

/* A fragmented or nearly full machine gets the smallest slab that will do. */
static void *get_slab_pages(struct ashlar_slab *slab, gfp_t gfp)
{
	unsigned int fewest = PAGE_SIZE / slab->pool->stride ?: 1;
	/* Smaller slabs are better than reclaim, or than using up reserves. */
	gfp_t opportune = (gfp_try(gfp) | __GFP_NOMEMALLOC) &
			  ~__GFP_DIRECT_RECLAIM;
	int node = slab->pool->node;
	void *start = NULL;

	if (slab->capacity > fewest && !ashlar_home_fragmented(slab_span(slab)))
		start = ashlar_pages_get_on(node, slab_size(slab), opportune);
	if (start)
		return start;
	slab->capacity = min_t(unsigned int, slab->capacity, fewest);
	return ashlar_pages_get_on(node, slab_size(slab), gfp);
}

/* In ascending order, and all at once, so that the cache misses overlap. */
static void link_objects(struct ashlar_slab *slab)
{
	u32 stride = slab->pool->stride;
	void *link = slab->base, *last = link + slab_span(slab) - stride;

	for (; link < last; link += stride)
		link_set(link, link + stride);
	link_set(last, LIST_END);
	slab->first_free = place_of(slab->base, slab->base);
	slab->last_free = place_of(slab->base, last);
	slab->nr_free = slab->capacity;
}

/* The slab has no owner yet, and is on no list. Call with no lock held. */
struct ashlar_slab *ashlar_slab_create(struct pool *pool, unsigned int capacity,
				       gfp_t gfp)
{
	struct ashlar_slab *slab = ashlar_descriptor_alloc(gfp);
	void *start;
	size_t size;

	if (!slab)
		return NULL;
	slab->pool = pool;
	slab->capacity = capacity;
	start = get_slab_pages(slab, gfp & ~__GFP_ZERO);
	if (!start) {
		ashlar_descriptor_free(slab);
		return NULL;
	}
	size = slab_size(slab);

	slab->base = start + pool->link_offset;
	if (!pool_is_cache(pool)) {
		slab->bin_offset = pool->id * BIN_SIZE;
		slab->reciprocal = (1ULL << 32) / pool->stride + 1;
		slab->bound = slab->reciprocal * pool->stride * slab->capacity;
	}
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		slab_attach(start + offset, slab);

	for (unsigned int i = 0; pool->ctor && i < slab->capacity; i++)
		pool->ctor(start + (size_t)i * pool->stride);
	if (ASHLAR_SHADOWED)
		ashlar_poison_slab(pool, start, size);
	link_objects(slab);

	count_slab(slab, 1);
	trace_ashlar_slab_create(pool->name, start, size);
	return slab;
}

/*
 * A page run may start here next. An old seal at its start, copied about with
 * the block, could come back and make a live object look free. Pages that start
 * with no link may never have been touched, and stay so.
 */
static void detach_page(const struct ashlar_slab *slab, void *page)
{
	if (page >= slab->base &&
	    !((u32)(page - slab->base) % slab->pool->stride))
		link_clear(page);
	slab_attach(page, NULL);
}

/* Gives back the @pages of an owned slab that only free objects lie in. */
void ashlar_slab_punch(struct ashlar_slab *slab, unsigned long pages)
{
	unsigned int lost = slab_count_lost(slab);

	WRITE_ONCE(slab->holes, slab->holes | pages);
	slab->nr_free = slab_count_lost(slab);
	atomic_long_sub(slab->nr_free - lost, &slab->pool->capacity);
	atomic_long_sub(hweight_long(pages) * PAGE_SIZE, &slab->pool->bytes);
	for (; pages; pages &= pages - 1) {
		void *page = slab->base + __ffs(pages) * PAGE_SIZE;

		detach_page(slab, page);
		ashlar_pages_put(page, PAGE_SIZE);
	}
}

/*
 * Takes an empty, unlisted slab out of its pool, which may then be destroyed.
 * The pages are freed by ashlar_slabs_destroy(), once the caller holds no lock.
 */
void ashlar_slab_discard(struct ashlar_slab *slab, struct list_head *discarded)
{
	void *start = slab->base - slab->pool->link_offset;
	void (*retire)(struct ashlar_slab *slab) = slab->pool->retire;
	size_t size = slab_size(slab);

	trace_ashlar_slab_destroy(slab->pool->name, start, size);
	count_slab(slab, -1);
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		if (slab_has_page(slab, offset))
			detach_page(slab, start + offset);
	slab->pool = NULL;
	slab->start = start;
	slab->size = size;
	if (retire)
		retire(slab);
	else
		list_add(&slab->list, discarded);
}

/* Returns the bytes freed. */
size_t ashlar_slabs_destroy(struct list_head *discarded)
{
	struct ashlar_slab *slab, *next;
	size_t freed = 0;

	list_for_each_entry_safe(slab, next, discarded, list) {
		size_t piece = slab->holes ? PAGE_SIZE : slab->size;

		for (size_t offset = 0; offset < slab->size; offset += piece) {
			if (!slab_has_page(slab, offset))
				continue;
			ashlar_pages_put(slab->start + offset, piece);
			freed += piece;
		}
		ashlar_descriptor_free(slab);
	}
	return freed;
}

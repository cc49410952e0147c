// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Lays a slab out in its pages, and takes pages out of it again. */
#include <trace/events/ashlar.h>

#include "poison.h"
#include "remote.h"
#include "slab.h"

static_assert(MAX_SLAB_SIZE / PAGE_SIZE <= 16, "a page needs a bit in ->holes");
static_assert((MAX_SLAB_SIZE + MAX_CLASS_SIZE) * 1ULL * MAX_CLASS_SIZE <
		      U32_MAX,
	      "slab_has_object() must not wrap around");

/* Adds @slab to its pool's totals, or subtracts it if @sign is -1. */
static void count_slab(const struct ashlar_slab *slab, long sign)
{
	size_t holes = hweight_long(slab->holes) * PAGE_SIZE;
	struct pool *pool = slab->pool;

	atomic_long_add(sign, &pool->slabs);
	atomic_long_add(sign * (slab->capacity - slab_count_lost(slab)),
			&pool->capacity);
	atomic_long_add(sign * (slab_size(slab) - holes), &pool->bytes);
}

/*
 * Links all objects of a new slab in ascending order. Doing them all at once
 * lets the cache misses overlap.
 */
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

/* Fills the pages at @start with the free objects of @slab. Hold no lock. */
void ashlar_slab_init(struct ashlar_slab *slab, void *start)
{
	struct pool *pool = slab->pool;
	size_t size = slab_size(slab);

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
}

/*
 * Detaches a page from its slab. A large block may start there next, and an old
 * seal at its start could be copied about with the block and make a live object
 * look free. So a link at the start is cleared. Other pages are not written,
 * since they may never have been touched.
 */
static void detach_page(const struct ashlar_slab *slab, void *page)
{
	if (page >= slab->base &&
	    !((u32)(page - slab->base) % slab->pool->stride))
		link_clear(page);
	slab_attach(page, NULL);
}

/* Makes holes of @pages, in which only free objects lie. The caller owns @slab. */
void ashlar_slab_punch(struct ashlar_slab *slab, unsigned long pages)
{
	unsigned int lost = slab_count_lost(slab);

	WRITE_ONCE(slab->holes, slab->holes | pages);
	slab->nr_free = slab_count_lost(slab);
	atomic_long_sub(slab->nr_free - lost, &slab->pool->capacity);
	atomic_long_sub(hweight_long(pages) * PAGE_SIZE, &slab->pool->bytes);
	for (; pages; pages &= pages - 1)
		detach_page(slab, slab->base + __ffs(pages) * PAGE_SIZE);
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

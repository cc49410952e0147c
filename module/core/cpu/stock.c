// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A stock is one CPU's free pages and unused descriptors. With it, a CPU makes
 * and frees slabs and large blocks with no shared lock, and charges the limit
 * only when pages enter or leave the stock.
 *
 * Pages for slabs and pages for large blocks are in two run caches. Those for
 * slabs are taken ahead of need, as an extent of half what their cache may hold.
 * Linux has per-CPU lists of its own, so there a stock has no pages for slabs.
 */
#include <linux/string.h>

#include <core/base/pages.h>

#include "percpu.h"
#include "stock.h"

/*
 * A surplus is what a stock has given up, to be freed once the local lock is
 * dropped.
 */
struct surplus {
	struct kvec runs[STOCK_RUNS];
	unsigned int nr_runs;
	struct descriptors descriptors;
};

atomic_long_t ashlar_large_blocks, ashlar_large_bytes;

/* Takes the local lock. Returns NULL if this CPU has no heap just now. */
static __always_inline struct stock *stock_lock(unsigned long *flags)
{
	struct heap *heap = this_heap_lock(flags);

	return heap == NO_HEAP ? NULL : &heap->stock;
}

/* Empties @surplus. Its array is not cleared, since it is seldom used. */
static __always_inline void surplus_init(struct surplus *surplus)
{
	surplus->nr_runs = 0;
	surplus->descriptors = (struct descriptors){};
}

/* Drops the local lock, and frees @surplus. Returns the bytes freed. */
static __always_inline size_t stock_unlock(unsigned long flags,
					   const struct surplus *surplus)
{
	this_heap_unlock(flags);
	if (likely(!surplus->nr_runs && !surplus->descriptors.count))
		return 0;
	return ashlar_descriptors_put(surplus->descriptors) +
	       ashlar_runs_put(surplus->runs, surplus->nr_runs);
}

/*
 * Keeps @run in @cache, and puts what does not fit in @surplus. This function
 * and the next three need the local lock, and take NULL from a CPU that has no
 * stock.
 */
static __always_inline void keep_run(struct run_cache *cache, struct kvec run,
				     struct surplus *surplus)
{
	if (cache)
		surplus->nr_runs = run_cache_put(cache, run, surplus->runs);
	else
		surplus->runs[surplus->nr_runs++] = run;
}

static __always_inline void keep_descriptor(struct stock *stock,
					    struct ashlar_slab *slab,
					    struct surplus *surplus)
{
	if (stock && stock->descriptors.count == SHEET_CAPACITY)
		swap(surplus->descriptors, stock->descriptors);
	descriptors_push(stock ? &stock->descriptors : &surplus->descriptors,
			 slab);
}

/*
 * Counts growth from the lowest point, so that a small loop takes no step of
 * reclaim.
 */
static __always_inline void count_growth(struct stock *stock, long bytes)
{
	if (stock)
		stock->growth = max(stock->growth + bytes, 0L);
}

static __always_inline void count_large(struct stock *stock, long blocks,
					long bytes)
{
	count_growth(stock, bytes);
	if (stock) {
		stock->large.blocks += blocks;
		stock->large.bytes += bytes;
	} else {
		atomic_long_add(blocks, &ashlar_large_blocks);
		atomic_long_add(bytes, &ashlar_large_bytes);
	}
}

void ashlar_slab_pages_put(void *start, size_t size)
{
	struct surplus surplus;
	unsigned long flags;
	struct stock *stock;

	surplus_init(&surplus);
	ashlar_shadow(start, size, ASHLAR_ACCESS_FREED);
	stock = stock_lock(&flags);
	keep_run(STOCK_CUTS_RUNS && stock ? &stock->slab_pages : NULL,
		 (struct kvec){ start, size }, &surplus);
	/* Unused descriptors pin their sheets, so they leave with the pages. */
	if (STOCK_CUTS_RUNS && stock && surplus.nr_runs)
		swap(surplus.descriptors, stock->descriptors);
	stock_unlock(flags, &surplus);
}

/*
 * Takes an extent, which may come in several runs. Returns *@size bytes or
 * fewer of the first run, and keeps the rest in the stock.
 */
static noinline void *refill(size_t least, size_t *size, size_t extent)
{
	struct kvec runs[STOCK_RUNS / 2];
	unsigned int count =
		ashlar_runs_get(runs, ARRAY_SIZE(runs), least, extent);
	unsigned long flags;
	struct stock *stock = stock_lock(&flags);
	void *start;

	for (unsigned int i = 0; stock && i < count; i++)
		stock->slab_pages.taken += runs[i].iov_len;
	this_heap_unlock(flags);

	start = count ? run_cut(runs, size) : NULL;
	while (count--)
		if (runs[count].iov_len)
			ashlar_slab_pages_put(runs[count].iov_base,
					      runs[count].iov_len);
	return start;
}

/*
 * Takes from @least to *@size bytes for a slab, from the stock or a new extent.
 * If this returns NULL, the caller asks the page allocator itself.
 */
static void *slab_pages_get(size_t least, size_t *size)
{
	size_t extent = *size;
	unsigned long flags;
	struct stock *stock;
	void *start = NULL;

	if (!STOCK_CUTS_RUNS)
		return NULL;
	stock = stock_lock(&flags);
	if (stock)
		start = run_cache_take(&stock->slab_pages, least, size);
	if (stock && !start)
		extent = max(
			extent,
			PAGE_ALIGN(run_cache_bound(&stock->slab_pages) / 2));
	this_heap_unlock(flags);
	if (!start)
		return refill(least, size, extent);
	ashlar_shadow(start, *size, ASHLAR_ACCESS_OPEN);
	return start;
}

/*
 * Takes the unused descriptors of a sheet, which is a new one if no sheet has
 * any.
 */
static struct descriptors descriptors_get(gfp_t gfp)
{
	struct descriptors spare = ashlar_descriptors_get();
	size_t size = PAGE_SIZE;
	void *page;

	if (spare.count)
		return spare;
	page = slab_pages_get(size, &size) ?:
		       ashlar_pages_get(PAGE_SIZE, gfp & ~__GFP_ZERO);
	return page ? ashlar_sheet_create(page) : spare;
}

struct ashlar_slab *ashlar_descriptor_alloc(gfp_t gfp)
{
	struct ashlar_slab *slab = NULL;
	struct descriptors spare;
	unsigned long flags;
	struct stock *stock = stock_lock(&flags);

	if (stock && stock->descriptors.count)
		slab = descriptors_pop(&stock->descriptors);
	this_heap_unlock(flags);

	if (!slab) {
		spare = descriptors_get(gfp);
		if (!spare.count)
			return NULL;
		slab = descriptors_pop(&spare);
		stock = stock_lock(&flags);
		if (stock)
			swap(spare, stock->descriptors);
		this_heap_unlock(flags);
		ashlar_descriptors_put(spare);
	}
	return memset(slab, 0, sizeof(*slab));
}

/* Frees the descriptor of a slab that had @size bytes. */
static void descriptor_free(struct ashlar_slab *slab, size_t size)
{
	struct surplus surplus;
	unsigned long flags;
	struct stock *stock = stock_lock(&flags);

	surplus_init(&surplus);
	count_growth(stock, -size);
	keep_descriptor(stock, slab, &surplus);
	stock_unlock(flags, &surplus);
}

void ashlar_descriptor_free(struct ashlar_slab *slab)
{
	descriptor_free(slab, 0);
}

/*
 * Takes the pages for @slab from the stock. A run that is too short, but holds
 * a few objects, is used up for a smaller slab.
 */
static void *stocked_slab_pages(struct ashlar_slab *slab)
{
	size_t size = slab_size(slab), stride = slab->pool->stride;
	void *start = slab_pages_get(
		min(size, PAGE_ALIGN(MIN_OBJECTS * stride)), &size);

	if (!start)
		return NULL;
	slab->capacity = min_t(size_t, slab->capacity, size / stride);
	if (slab_size(slab) < size)
		ashlar_slab_pages_put(start + slab_size(slab),
				      size - slab_size(slab));
	return start;
}

/*
 * Takes the pages for @slab from the page allocator. If memory is fragmented or
 * nearly full, the slab becomes the smallest that holds an object.
 */
static void *new_slab_pages(struct ashlar_slab *slab, gfp_t gfp)
{
	unsigned int fewest = PAGE_SIZE / slab->pool->stride ?: 1;
	/* Smaller slabs are better than reclaim, or than using up reserves. */
	gfp_t opportune = (gfp_try(gfp) | __GFP_NOMEMALLOC) &
			  ~__GFP_DIRECT_RECLAIM;
	int node = slab->pool->node;
	void *start = NULL;

	if (slab->capacity > fewest)
		start = ashlar_pages_get_on(node, slab_size(slab), opportune);
	if (start)
		return start;
	slab->capacity = min_t(unsigned int, slab->capacity, fewest);
	return ashlar_pages_get_on(node, slab_size(slab), gfp);
}

struct ashlar_slab *ashlar_slab_create(struct pool *pool, unsigned int capacity,
				       gfp_t gfp)
{
	struct ashlar_slab *slab = ashlar_descriptor_alloc(gfp);
	unsigned long flags;
	void *start;

	if (!slab)
		return NULL;
	slab->pool = pool;
	slab->capacity = capacity;
	start = stocked_slab_pages(slab) ?:
			new_slab_pages(slab, gfp & ~__GFP_ZERO);
	if (!start) {
		ashlar_descriptor_free(slab);
		return NULL;
	}
	count_growth(stock_lock(&flags), slab_size(slab));
	this_heap_unlock(flags);
	ashlar_slab_init(slab, start);
	return slab;
}

size_t ashlar_slabs_destroy(struct list_head *discarded)
{
	struct ashlar_slab *slab, *next;
	size_t freed = 0;

	list_for_each_entry_safe(slab, next, discarded, list) {
		size_t piece = slab->holes ? PAGE_SIZE : slab->size;

		for (size_t offset = 0; offset < slab->size; offset += piece) {
			if (!slab_has_page(slab, offset))
				continue;
			ashlar_slab_pages_put(slab->start + offset, piece);
			freed += piece;
		}
		descriptor_free(slab, slab->size);
	}
	return freed;
}

struct ashlar_slab *ashlar_stock_take_block(size_t size)
{
	struct ashlar_slab *block = NULL;
	unsigned long flags;
	struct stock *stock = stock_lock(&flags);
	void *start = NULL;

	if (stock && stock->descriptors.count)
		start = run_cache_take(&stock->block_pages, size, &size);
	if (start) {
		block = descriptors_pop(&stock->descriptors);
		count_large(stock, 1, size);
	} else if (stock && size <= MAX_STOCK) {
		stock->block_pages.taken += size;
	}
	this_heap_unlock(flags);
	if (!start)
		return NULL;
	ashlar_shadow(start, size, ASHLAR_ACCESS_OPEN);
	*block = (struct ashlar_slab){ .base = start,
				       .start = start,
				       .size = size };
	return block;
}

void ashlar_stock_put_block(struct ashlar_slab *block)
{
	struct kvec run = { block->start, block->size };
	struct surplus surplus;
	unsigned long flags;
	struct stock *stock;

	surplus_init(&surplus);
	ashlar_shadow(run.iov_base, run.iov_len, ASHLAR_ACCESS_FREED);
	stock = stock_lock(&flags);
	count_large(stock, -1, -run.iov_len);
	/*
	 * With init_on_free, the pages go on to the page allocator, which wipes
	 * them.
	 */
	keep_run(stock && !want_init_on_free() ? &stock->block_pages : NULL,
		 run, &surplus);
	keep_descriptor(stock, block, &surplus);
	stock_unlock(flags, &surplus);
}

void ashlar_stock_count_large(long blocks, long bytes)
{
	unsigned long flags;

	count_large(stock_lock(&flags), blocks, bytes);
	this_heap_unlock(flags);
}

bool ashlar_stock_step_is_due(size_t size)
{
	unsigned long flags;
	struct stock *stock = stock_lock(&flags);
	bool step = stock && stock->growth + size >= RECLAIM_STEP;

	if (step)
		stock->growth = 0;
	this_heap_unlock(flags);
	return step;
}

/* Empties one run cache of @stock, or of this CPU's stock if that is NULL. */
static size_t drain(struct stock *stock, bool slab_pages)
{
	struct surplus surplus;
	unsigned long flags;
	struct stock *own = stock_lock(&flags);

	surplus_init(&surplus);
	stock = stock ?: own;
	if (stock)
		surplus.nr_runs = run_cache_empty(
			slab_pages ? &stock->slab_pages : &stock->block_pages,
			surplus.runs);
	if (stock && slab_pages)
		swap(surplus.descriptors, stock->descriptors);
	return stock_unlock(flags, &surplus);
}

void ashlar_stock_drain_blocks(void)
{
	drain(NULL, false);
}

size_t ashlar_stock_drain(struct stock *stock)
{
	return drain(stock, false) + drain(stock, true);
}

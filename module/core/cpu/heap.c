// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Makes and destroys heaps as CPUs come and go, and keeps the list of all
 * heaps. A CPU gets its heap in its first slow path. When the CPU goes offline,
 * its heap is parked for the next new CPU, or else destroyed.
 */
#include <linux/build_bug.h>
#include <linux/cpu.h>
#include <linux/random.h>
#include <linux/smp.h>
#include <linux/string.h>

#include <core/base/pages.h>

#include "heap.h"
#include "refill.h"

#define HEAP_SIZE PAGE_ALIGN(sizeof(struct heap))

static_assert(offsetof(struct heap, cache_bins) <= PAGE_SIZE);
static_assert(BINS_PER_PAGE <= NR_CLASSES);

static DEFINE_SPINLOCK(heaps_lock);
static LIST_HEAD(heaps);
static struct heap *parked[MAX_PARKED];
static unsigned int nr_parked;
static int hotplug_state;

/* Sets up a bin at its first use, so that a short-lived thread pays for few. */
void ashlar_heap_add_bin(struct bin *bin, struct pool *pool)
{
	/* Other CPUs write only to a cache's bin, as they destroy the cache. */
	if (!pool_is_cache(pool))
		return ashlar_bin_init(bin, pool);
	spin_lock(&heaps_lock);
	ashlar_bin_init(bin, pool);
	spin_unlock(&heaps_lock);
}

typedef void (*bin_fn)(struct bin *bin, struct list_head *discarded);

static void visit_bins(struct bin *bins, unsigned int count, bin_fn fn,
		       struct list_head *discarded)
{
	for (struct bin *bin = bins; bins && count--; bin++)
		if (bin->pool)
			fn(bin, discarded);
}

/*
 * Calls @fn for each cache's bin. Needs heaps_lock, which keeps
 * ashlar_heaps_forget() away.
 */
static void visit_cache_bins(struct heap *heap, bin_fn fn,
			     struct list_head *discarded)
{
	for (unsigned int page = 0; page < heap->nr_bin_pages; page++)
		visit_bins(heap->cache_bins[page], BINS_PER_PAGE, fn,
			   discarded);
}

static void visit_heap(struct heap *heap, bin_fn fn,
		       struct list_head *discarded)
{
	unsigned long flags;

	visit_bins(heap->bins, NR_CLASSES, fn, discarded);
	if (heap->nr_bin_pages) {
		spin_lock_irqsave(&heaps_lock, flags);
		visit_cache_bins(heap, fn, discarded);
		spin_unlock_irqrestore(&heaps_lock, flags);
	}
}

struct heap *ashlar_heap_reattach(struct list_head *discarded)
{
	struct ashlar_cpu *state = this_cpu_ptr(&ashlar_cpu);
	/*
	 * If this load misses a revocation, install_heap() finds it under the
	 * lock.
	 */
	struct heap *heap = READ_ONCE(state->revoked);

	heap = heap ? ashlar_cpu_attach(state, NULL) : NULL;
	if (!heap)
		return NO_HEAP;
	/*
	 * The heap was revoked because memory is wanted, so its bins are
	 * drained.
	 */
	visit_heap(heap, ashlar_bin_drain, discarded);
	return heap;
}

/*
 * Frees a heap that no CPU has and that is not parked. Returns about the bytes
 * freed.
 */
size_t ashlar_heap_destroy(struct heap *heap)
{
	size_t freed = ashlar_stock_drain(&heap->stock);
	LIST_HEAD(discarded);
	unsigned long flags;

	visit_heap(heap, ashlar_bin_drain, &discarded);
	spin_lock_irqsave(&heaps_lock, flags);
	visit_bins(heap->bins, NR_CLASSES, ashlar_bin_destroy, &discarded);
	visit_cache_bins(heap, ashlar_bin_destroy, &discarded);
	atomic_long_add(heap->stock.large.blocks, &ashlar_large_blocks);
	atomic_long_add(heap->stock.large.bytes, &ashlar_large_bytes);
	list_del(&heap->list);
	WRITE_ONCE(ashlar_nr_heaps, ashlar_nr_heaps - 1);
	spin_unlock_irqrestore(&heaps_lock, flags);

	for (unsigned int page = 0; page < heap->nr_bin_pages; page++)
		if (heap->cache_bins[page])
			ashlar_pages_put(heap->cache_bins[page], PAGE_SIZE);
	ashlar_pages_put(heap, HEAP_SIZE);
	return freed + HEAP_SIZE + ashlar_slabs_destroy(&discarded);
}

/* Parks or destroys the heap of a CPU that has gone offline. */
static int heap_cpu_dead(unsigned int cpu)
{
	unsigned long flags;
	struct heap *heap;
	bool kept;

	ashlar_cpu_revoke(per_cpu_ptr(&ashlar_cpu, cpu), NULL);
	heap = ashlar_cpu_seize(cpu, NULL, true);
	if (!heap)
		return 0;

	spin_lock_irqsave(&heaps_lock, flags);
	heap->cpu = NO_CPU;
	kept = nr_parked < MAX_PARKED;
	if (kept) {
		parked[nr_parked] = heap;
		WRITE_ONCE(nr_parked, nr_parked + 1);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);

	if (!kept) {
		ashlar_heap_destroy(heap);
		ashlar_home_publish();
	}
	return 0;
}

/* Takes the heap that was parked last, if there is one. Needs heaps_lock. */
static struct heap *unpark(void)
{
	if (!nr_parked)
		return NULL;
	WRITE_ONCE(nr_parked, nr_parked - 1);
	return parked[nr_parked];
}

static size_t destroy_parked(void)
{
	size_t freed = 0;

	while (READ_ONCE(nr_parked)) {
		unsigned long flags;
		struct heap *heap;

		spin_lock_irqsave(&heaps_lock, flags);
		heap = unpark();
		spin_unlock_irqrestore(&heaps_lock, flags);
		if (heap)
			freed += ashlar_heap_destroy(heap);
	}
	return freed;
}

int ashlar_init(void)
{
	unsigned long flags, secret;
	int state;

	/* Pairs with the release below. */
	if (likely(smp_load_acquire(&ashlar_secret)))
		return 0;

	state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ashlar:dead",
					  NULL, heap_cpu_dead);
	if (state < 0)
		return state;
	/* The secret is odd, so that no pair of equal words passes for a seal. */
	secret = get_random_u64() | 1;

	spin_lock_irqsave(&heaps_lock, flags);
	if (!ashlar_secret) {
		hotplug_state = state;
		for (unsigned int id = 0; id < NR_CLASSES; id++)
			ashlar_pool_init(&ashlar_class_pools[id], "size", id,
					 CLASS_SIZE(id));
		/* Pairs with the acquire above. */
		smp_store_release(&ashlar_secret, secret);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return 0;
}

/* Frees every page that has no live object. No call may be in progress. */
void ashlar_exit(void)
{
	struct heap *heap, *next;

	cpuhp_remove_state_nocalls(hotplug_state);
	list_for_each_entry_safe(heap, next, &heaps, list)
		if (heap->cpu != NO_CPU)
			heap_cpu_dead(heap->cpu);
	destroy_parked();
}

/*
 * Gives this CPU a parked heap, or else the new one in @page, which may be
 * NULL. Returns whether @page was used. Needs heaps_lock.
 */
static bool install_heap(struct heap *page)
{
	struct heap *heap = nr_parked ? parked[nr_parked - 1] : page;

	if (!heap || ashlar_cpu_attach(this_cpu_ptr(&ashlar_cpu), heap) != heap)
		return false;
	heap->cpu = raw_smp_processor_id();
	if (heap != page) {
		unpark();
		return false;
	}
	list_add(&heap->list, &heaps);
	WRITE_ONCE(ashlar_nr_heaps, ashlar_nr_heaps + 1);
	return true;
}

/*
 * Makes @page the page of bins that has the bin of the cache @pool. Returns
 * whether @page was used. Needs heaps_lock.
 */
static bool install_bin_page(struct heap *heap, const struct pool *pool,
			     struct bin *page)
{
	unsigned int index = (pool->id - NR_CLASSES) / BINS_PER_PAGE;

	if (!page || heap_bin(heap, pool))
		return false;
	heap->cache_bins[index] = page;
	heap->nr_bin_pages = max_t(u16, heap->nr_bin_pages, index + 1);
	return true;
}

/*
 * Adds one thing that this CPU lacks to have a bin of @pool: a heap, or a page
 * of bins for caches. Returns false if it cannot.
 */
bool ashlar_heap_extend(const struct pool *pool, gfp_t gfp)
{
	size_t size = this_heap() == NO_HEAP ? HEAP_SIZE : PAGE_SIZE;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;
	bool used = false;
	void *page;

	/*
	 * A CPU that has gone offline gets no heap, since nothing would drain
	 * it.
	 */
	if (!cpu_online(raw_smp_processor_id()))
		return false;
	page = ashlar_pages_get(size, gfp | __GFP_ZERO);
	if (page)
		memcpy(page, ashlar_empty_heap.bins,
		       sizeof(ashlar_empty_heap.bins));

	/* By now the task may be on another CPU, which lacks something else. */
	heap = heap_lock(&flags, &discarded);
	spin_lock(&heaps_lock);
	if (heap == NO_HEAP && size == HEAP_SIZE)
		used = install_heap(page);
	else if (heap != NO_HEAP && size == PAGE_SIZE)
		used = install_bin_page(heap, pool, page);
	spin_unlock(&heaps_lock);
	heap_unlock(flags, &discarded);

	if (page && !used)
		ashlar_pages_put(page, size);
	return page;
}

/* Frees the slabs that only this CPU's bins keep from being freed. */
void ashlar_heap_prune(void)
{
	LIST_HEAD(discarded);
	unsigned long flags;

	visit_heap(heap_lock(&flags, &discarded), ashlar_bin_prune, &discarded);
	heap_unlock(flags, &discarded);
}

/* Empties this CPU's heap, and frees the parked heaps. Returns the bytes freed. */
size_t ashlar_heap_drain(void)
{
	LIST_HEAD(discarded);
	unsigned long flags;
	size_t freed;

	visit_heap(heap_lock(&flags, &discarded), ashlar_bin_drain, &discarded);
	freed = heap_unlock(flags, &discarded) + destroy_parked();
	return freed + ashlar_stock_drain(NULL);
}

/*
 * Guesses the bytes that draining @bins would free. This races with their CPU,
 * which only makes the guess worse.
 */
static __no_kcsan size_t count_idle(const struct bin *bins, unsigned int count)
{
	size_t bytes = 0;

	for (const struct bin *bin = bins; bins && count--; bin++)
		if (bin->pool)
			bytes += bin->owned_pages * PAGE_SIZE +
				 (bin->head != LIST_END) *
					 PAGE_ALIGN(bin->pool->stride);
	return bytes;
}

static __no_kcsan size_t count_idle_in(const struct heap *heap)
{
	size_t bytes =
		heap->stock.slab_pages.bytes + heap->stock.block_pages.bytes;

	for (unsigned int i = 0; i < heap->nr_bin_pages; i++)
		bytes += count_idle(heap->cache_bins[i], BINS_PER_PAGE);
	return bytes + count_idle(heap->bins, NR_CLASSES);
}

/*
 * Guesses the bytes that draining every heap would free. Returns 0 if all are
 * empty.
 */
size_t ashlar_heaps_count_idle(void)
{
	unsigned long flags;
	struct heap *heap;
	size_t bytes = 0;

	spin_lock_irqsave(&heaps_lock, flags);
	list_for_each_entry(heap, &heaps, list)
		bytes += count_idle_in(heap);
	spin_unlock_irqrestore(&heaps_lock, flags);
	return bytes;
}

/*
 * Counts the live objects of @pool. The sum is exact only while no CPU uses the
 * pool.
 */
long ashlar_heaps_count_live(struct pool *pool)
{
	unsigned long flags;
	struct heap *heap;
	long live;

	spin_lock_irqsave(&heaps_lock, flags);
	live = atomic_long_read(&pool->unbinned);
	list_for_each_entry(heap, &heaps, list) {
		struct bin *bin = heap_bin(heap, pool);

		if (bin)
			live += ashlar_bin_live(bin);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return live;
}

/*
 * Counts the live large blocks. The sum is exact only while no CPU allocates or
 * frees.
 */
__no_kcsan struct large_count ashlar_heaps_count_large(void)
{
	struct large_count sum;
	unsigned long flags;
	struct heap *heap;

	spin_lock_irqsave(&heaps_lock, flags);
	sum.blocks = atomic_long_read(&ashlar_large_blocks);
	sum.bytes = atomic_long_read(&ashlar_large_bytes);
	list_for_each_entry(heap, &heaps, list) {
		sum.blocks += heap->stock.large.blocks;
		sum.bytes += heap->stock.large.bytes;
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return sum;
}

/*
 * Takes a cache that nobody is using out of every heap. A CPU that went offline
 * with no teardown may have been halfway through an update, so its heap stays.
 * Returns whether nothing is left of the pool.
 */
bool ashlar_heaps_forget(struct pool *pool)
{
	bool forgotten = true;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;

	cpus_read_lock();
	spin_lock_irqsave(&heaps_lock, flags);
	list_for_each_entry(heap, &heaps, list) {
		struct bin *bin = heap_bin(heap, pool);

		if (!bin || !bin->pool)
			continue;
		if (heap->cpu == NO_CPU || cpu_online(heap->cpu))
			ashlar_bin_destroy(bin, &discarded);
		else
			forgotten = false;
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	cpus_read_unlock();
	ashlar_slabs_destroy(&discarded);
	return forgotten && !atomic_long_read(&pool->slabs);
}

#if ASHLAR_SHADOWED
void ashlar_heaps_inspect(heaps_fn fn, void *context)
{
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *own = heap_lock(&flags, &discarded);

	spin_lock(&heaps_lock);
	fn(&heaps, own, context);
	spin_unlock(&heaps_lock);
	heap_unlock(flags, &discarded);
}
#endif

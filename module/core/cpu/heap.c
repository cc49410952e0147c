// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of heaps as CPUs come and go, and what concerns all of them. */
#include <linux/build_bug.h>
#include <linux/cpu.h>
#include <linux/random.h>
#include <linux/smp.h>

#include <core/base/pages.h>
#include <core/slab/slab.h>

#include "heap.h"
#include "refill.h"

/*
 * So many heaps of offline CPUs are kept as they are, for the next to come
 * online: a short-lived thread then starts with full bins.
 */
#define MAX_PARKED 4

static_assert(sizeof(struct heap) <= PAGE_SIZE);
static_assert(BINS_PER_BLOCK * sizeof(struct bin) <= PAGE_SIZE);

const struct heap ashlar_empty_heap;

DEFINE_PER_CPU(struct ashlar_cpu, ashlar_cpu) = {
	.lock = INIT_LOCAL_LOCK(lock),
	.heap = NO_HEAP,
};

static DEFINE_SPINLOCK(heaps_lock);
static LIST_HEAD(heaps);
static struct heap *parked[MAX_PARKED];
static unsigned int nr_parked;
static int hotplug_state;

/* Bins are set up on first use, so a short-lived thread pays for few. */
void ashlar_heap_add_bin(struct bin *bin, struct pool *pool)
{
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

/* Needs heaps_lock, which keeps ashlar_heaps_forget() away. */
static void visit_cache_bins(struct heap *heap, bin_fn fn,
			     struct list_head *discarded)
{
	for (unsigned int block = 0; block < heap->nr_blocks; block++)
		visit_bins(heap->cache_bins[block], BINS_PER_BLOCK, fn,
			   discarded);
}

/* The heap is no CPU's, and is not parked. Returns the bytes of slabs freed. */
static size_t heap_destroy(struct heap *heap)
{
	LIST_HEAD(discarded);
	unsigned long flags;

	spin_lock_irqsave(&heaps_lock, flags);
	visit_bins(heap->bins, NR_CLASSES, ashlar_bin_retire, &discarded);
	visit_cache_bins(heap, ashlar_bin_retire, &discarded);
	list_del(&heap->list);
	spin_unlock_irqrestore(&heaps_lock, flags);

	for (unsigned int block = 0; block < heap->nr_blocks; block++)
		if (heap->cache_bins[block])
			ashlar_pages_put(heap->cache_bins[block], PAGE_SIZE);
	ashlar_pages_put(heap, PAGE_SIZE);
	return ashlar_slabs_destroy(&discarded);
}

/* For a heap that its CPU has let go of. */
void ashlar_heap_release(struct heap *heap)
{
	unsigned long flags;
	bool kept;

	if (heap == NO_HEAP)
		return;
	spin_lock_irqsave(&heaps_lock, flags);
	heap->cpu = NO_CPU;
	kept = nr_parked < MAX_PARKED;
	if (kept) {
		parked[nr_parked] = heap;
		WRITE_ONCE(nr_parked, nr_parked + 1);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);

	if (!kept)
		heap_destroy(heap);
}

/* Needs heaps_lock. */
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
			freed += heap_destroy(heap);
	}
	return freed;
}

static int heap_cpu_dead(unsigned int cpu)
{
	ashlar_heap_release(
		xchg(&per_cpu_ptr(&ashlar_cpu, cpu)->heap, NO_HEAP));
	return 0;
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
	/* Odd, so that no pair of equal words passes for a seal. */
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
 * Gives this CPU what it lacks for a bin of @pool: a heap, or else a block.
 * Returns whether that used up @page, which is zeroed or NULL.
 */
static bool heap_install(const struct pool *pool, void *page, bool online)
{
	struct heap *heap = this_heap();
	unsigned int block;

	if (heap == NO_HEAP) {
		heap = unpark() ?: page;
		if (!heap)
			return false;
		if (heap == page)
			list_add(&heap->list, &heaps);
		heap->cpu = raw_smp_processor_id();
		heap->transient = !online;
		this_cpu_write(ashlar_cpu.heap, heap);
		return heap == page;
	}
	if (!page || heap_bin(heap, pool))
		return false;
	block = (pool->id - NR_CLASSES) / BINS_PER_BLOCK;
	heap->cache_bins[block] = page;
	heap->nr_blocks = max(heap->nr_blocks, block + 1);
	return true;
}

/* Takes a step towards a bin of @pool for this CPU. False if it cannot. */
bool ashlar_heap_extend(const struct pool *pool, gfp_t gfp)
{
	/* First, since coming online may itself allocate. */
	bool online = cpu_online(raw_smp_processor_id());
	void *page = ashlar_pages_get(PAGE_SIZE, gfp | __GFP_ZERO);
	bool used, has_bin;
	unsigned long flags;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	spin_lock(&heaps_lock);
	used = heap_install(pool, page, online);
	has_bin = heap_bin(this_heap(), pool);
	spin_unlock(&heaps_lock);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	if (page && !used)
		ashlar_pages_put(page, PAGE_SIZE);
	return page || has_bin;
}

/* Empties this CPU's heap and the parked ones. Returns the bytes freed. */
size_t ashlar_heap_drain(void)
{
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	visit_bins(heap->bins, NR_CLASSES, ashlar_bin_drain, &discarded);
	if (heap->nr_blocks) {
		spin_lock(&heaps_lock);
		visit_cache_bins(heap, ashlar_bin_drain, &discarded);
		spin_unlock(&heaps_lock);
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return ashlar_slabs_destroy(&discarded) + destroy_parked();
}

static void drain_this_cpu(void *freed)
{
	atomic_long_add(ashlar_heap_drain(), (atomic_long_t *)freed);
}

/* ashlar_heap_drain() on every CPU that can be interrupted for it. */
size_t ashlar_heaps_drain(void)
{
	atomic_long_t freed = { 0 };

	on_each_cpu(drain_this_cpu, &freed, true);
	return atomic_long_read(&freed);
}

/* Races with the bins' CPU, which only makes the guess worse. */
static __no_kcsan size_t count_idle(const struct bin *bins, unsigned int count)
{
	size_t bytes = 0;

	for (const struct bin *bin = bins; bins && count--; bin++)
		if (bin->pool)
			bytes += (!!bin->head + bin->nr_owned) *
				 PAGE_ALIGN(bin->pool->stride);
	return bytes;
}

/* A guess at what ashlar_heaps_drain() would free; 0 if it has nothing to do. */
size_t ashlar_heaps_count_idle(void)
{
	unsigned long flags;
	struct heap *heap;
	size_t bytes = 0;

	spin_lock_irqsave(&heaps_lock, flags);
	list_for_each_entry(heap, &heaps, list) {
		bytes += count_idle(heap->bins, NR_CLASSES);
		for (unsigned int i = 0; i < heap->nr_blocks; i++)
			bytes +=
				count_idle(heap->cache_bins[i], BINS_PER_BLOCK);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return bytes;
}

long ashlar_heaps_count_live(struct pool *pool)
{
	unsigned long flags;
	struct heap *heap;
	long live;

	spin_lock_irqsave(&heaps_lock, flags);
	live = atomic_long_read(&pool->settled);
	list_for_each_entry(heap, &heaps, list) {
		struct bin *bin = heap_bin(heap, pool);

		if (bin)
			live += ashlar_bin_live(bin);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return live;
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
			ashlar_bin_retire(bin, &discarded);
		else
			forgotten = false;
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	cpus_read_unlock();
	ashlar_slabs_destroy(&discarded);
	return forgotten && !atomic_long_read(&pool->slabs);
}

#if ASHLAR_SHADOWED
void ashlar_heaps_inspect(void (*fn)(struct list_head *, void *), void *context)
{
	unsigned long flags;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	spin_lock(&heaps_lock);
	fn(&heaps, context);
	spin_unlock(&heaps_lock);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}
#endif

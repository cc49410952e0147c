// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of each CPU's heap, and the slow paths through it. */
#include <linux/build_bug.h>
#include <linux/cpu.h>
#include <linux/random.h>
#include <linux/smp.h>

#include "budget.h"
#include "heap.h"
#include "large.h"
#include "ownership.h"
#include "pages.h"

/* What a heap may add to the peak before it parts with what it has in hand. */
#define TIDY_BYTES SZ_1M
/* Below the peak there is less to gain, so growth counts this much less. */
#define TIDY_DISCOUNT 32

/*
 * libc may free a few blocks after a thread's last chance to go offline, and
 * a heap made for those would be lost.
 */
#define HEAPLESS_FREES 64

static_assert(sizeof(struct heap) <= PAGE_SIZE);
static_assert(BINS_PER_BLOCK * sizeof(struct bin) <= PAGE_SIZE);

static const struct heap empty_heap;
#define NO_HEAP ((struct heap *)&empty_heap)

DEFINE_PER_CPU(struct ashlar_cpu, ashlar_cpu) = {
	.lock = INIT_LOCAL_LOCK(lock),
	.heap = NO_HEAP,
};

unsigned long ashlar_secret __read_mostly;

static DEFINE_SPINLOCK(heaps_lock);
static LIST_HEAD(heaps);
static int hotplug_state;
static bool ready;

static struct bin *find_bin(struct heap *heap, const struct pool *pool)
{
	if (pool_is_cache(pool))
		return heap_cache_bin(heap, pool);
	return heap == NO_HEAP ? NULL : &heap->bins[pool->id];
}

/* Bins are set up on first use, so a short-lived thread pays for few. */
static struct bin *this_bin(struct pool *pool)
{
	struct bin *bin = find_bin(this_heap(), pool);

	if (bin && unlikely(!bin->pool)) {
		spin_lock(&heaps_lock);
		bin_init(bin, pool);
		spin_unlock(&heaps_lock);
	}
	return bin;
}

/* Needs heaps_lock, which keeps heaps_forget() away from the caches' bins. */
static void for_each_bin(struct heap *heap,
			 void (*fn)(struct bin *, struct list_head *),
			 struct list_head *discarded)
{
	for (unsigned int class = 0; class < NR_CLASSES; class ++)
		if (heap->bins[class].pool)
			fn(&heap->bins[class], discarded);

	for (unsigned int block = 0; block < heap->nr_blocks; block++) {
		struct bin *bins = heap->cache_bins[block];

		for (unsigned int i = 0; bins && i < BINS_PER_BLOCK; i++)
			if (bins[i].pool)
				fn(&bins[i], discarded);
	}
}

/* The heap is no CPU's any more. */
static void heap_destroy(struct heap *heap)
{
	LIST_HEAD(discarded);
	unsigned long flags;

	if (heap == NO_HEAP)
		return;
	spin_lock_irqsave(&heaps_lock, flags);
	for_each_bin(heap, bin_retire, &discarded);
	list_del(&heap->list);
	spin_unlock_irqrestore(&heaps_lock, flags);

	for (unsigned int block = 0; block < heap->nr_blocks; block++)
		if (heap->cache_bins[block])
			pages_put(heap->cache_bins[block], PAGE_SIZE);
	pages_put(heap, PAGE_SIZE);
	slabs_destroy(&discarded);
}

static int heap_cpu_dead(unsigned int cpu)
{
	heap_destroy(xchg(&per_cpu_ptr(&ashlar_cpu, cpu)->heap, NO_HEAP));
	return 0;
}

int ashlar_init(void)
{
	unsigned long flags, secret;
	int state;

	/* Pairs with the release below. */
	if (likely(smp_load_acquire(&ready)))
		return 0;

	state = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ashlar:dead",
					  NULL, heap_cpu_dead);
	if (state < 0)
		return state;
	secret = get_random_u64();

	spin_lock_irqsave(&heaps_lock, flags);
	if (!ready) {
		hotplug_state = state;
		/* Odd, so that no pair of equal words passes for a seal. */
		ashlar_secret = secret | 1;
		for (unsigned int class = 0; class < NR_CLASSES; class ++)
			pool_init(&class_pools[class], "size", class,
				  CLASS_SIZE(class));
		/* Pairs with the acquire above. */
		smp_store_release(&ready, true);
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
		heap_cpu_dead(heap->cpu);
	large_flush();
}

/* Gives the CPU a heap, or else the block that holds @pool's bin. */
static bool heap_extend(const struct pool *pool, gfp_t gfp)
{
	/* First, since coming online may itself allocate. */
	bool online = cpu_online(raw_smp_processor_id());
	void *page = pages_get(PAGE_SIZE, gfp | __GFP_ZERO);
	unsigned long flags;
	struct heap *heap;

	if (!page)
		return false;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	spin_lock(&heaps_lock);
	heap = this_heap();
	if (heap == NO_HEAP) {
		heap = page;
		heap->cpu = raw_smp_processor_id();
		heap->transient = !online;
		list_add(&heap->list, &heaps);
		this_cpu_write(ashlar_cpu.heap, heap);
		page = NULL;
	} else if (!find_bin(heap, pool)) {
		unsigned int block = (pool->id - NR_CLASSES) / BINS_PER_BLOCK;

		heap->cache_bins[block] = page;
		heap->nr_blocks = max(heap->nr_blocks, block + 1);
		page = NULL;
	}
	spin_unlock(&heaps_lock);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	if (page)
		pages_put(page, PAGE_SIZE);
	return true;
}

/* Drops the local lock, and with it a heap that must not be kept. */
static void heap_unlock(unsigned long flags)
{
	struct heap *heap = this_heap();
	bool transient = heap->transient;

	if (unlikely(transient))
		this_cpu_write(ashlar_cpu.heap, NO_HEAP);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	if (unlikely(transient))
		heap_destroy(heap);
}

/* Empties this CPU's bins, and returns the bytes of slabs that it freed. */
size_t heap_drain(void)
{
	LIST_HEAD(discarded);
	unsigned long flags;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	spin_lock(&heaps_lock);
	for_each_bin(this_heap(), bin_drain, &discarded);
	spin_unlock(&heaps_lock);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return slabs_destroy(&discarded);
}

/*
 * The caller is about to ask for @growth bytes of pages. Objects in bins pin
 * their slabs, so drain now and then: sizes that are out of use then give way.
 */
void heap_tidy(size_t growth)
{
	unsigned long flags;
	struct heap *heap;
	bool due = false;

	if (budget_held() + growth <= budget_peak())
		growth /= TIDY_DISCOUNT;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	if (heap != NO_HEAP) {
		due = heap->growth + growth >= TIDY_BYTES;
		heap->growth = due ? 0 : heap->growth + growth;
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	if (due)
		heap_drain();
}

static struct ashlar_slab *heap_grow(struct pool *pool, gfp_t gfp)
{
	struct ashlar_slab *slab;

	heap_tidy(pool_slab_capacity(pool) * pool->stride);
	slab = slab_create(pool, gfp);
	if (!slab && heap_drain())
		slab = slab_create(pool, gfp);
	return slab;
}

struct link *heap_alloc(struct pool *pool, gfp_t gfp)
{
	struct ashlar_slab *fresh = NULL;
	struct link *link = NULL;
	unsigned long flags;
	struct bin *bin;

	for (;;) {
		local_lock_irqsave(&ashlar_cpu.lock, flags);
		bin = this_bin(pool);
		if (bin) {
			if (fresh)
				slab_own(bin, fresh);
			fresh = NULL;
			link = bin_alloc(bin);
		}
		if (link)
			break;
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);

		if (bin)
			fresh = heap_grow(pool, gfp);
		if (bin ? !fresh : !heap_extend(pool, gfp)) {
			local_lock_irqsave(&ashlar_cpu.lock, flags);
			break;
		}
	}
	heap_unlock(flags);

	/* The task moved to a CPU that has no bin and no page for one. */
	if (unlikely(fresh)) {
		LIST_HEAD(discarded);

		slab_discard(fresh, &discarded);
		slabs_destroy(&discarded);
	}
	return link;
}

/* Never fails: a CPU that has no bin for @pool makes do with a passing one. */
void heap_free(struct pool *pool, struct link *link)
{
	bool wants_bin = false;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct bin *bin;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = this_bin(pool);
	if (likely(bin)) {
		bin_free(bin, link, &discarded);
	} else {
		struct bin passing;

		bin_init(&passing, pool);
		bin_free(&passing, link, &discarded);
		bin_retire(&passing, &discarded);
		wants_bin = !(this_cpu_inc_return(ashlar_cpu.heapless_frees) %
			      HEAPLESS_FREES);
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	/* A free may hold any lock, so it must not even wake kswapd. */
	if (wants_bin && cpu_online(raw_smp_processor_id()))
		heap_extend(pool, __GFP_NOWARN);
	slabs_destroy(&discarded);
}

static void drain_this_cpu(void *freed)
{
	atomic_long_add(heap_drain(), (atomic_long_t *)freed);
}

/* heap_drain() on every CPU that can be interrupted for it. */
size_t heaps_drain(void)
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

/* A guess at what heaps_drain() would free; 0 if it has nothing to do. */
size_t heaps_count_idle(void)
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

long heaps_count_live(struct pool *pool)
{
	unsigned long flags;
	struct heap *heap;
	long live;

	spin_lock_irqsave(&heaps_lock, flags);
	live = atomic_long_read(&pool->settled);
	list_for_each_entry(heap, &heaps, list) {
		struct bin *bin = find_bin(heap, pool);

		if (bin)
			live += bin_live(bin);
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	return live;
}

/*
 * Takes a cache that nobody is using out of every heap. A thread that was lost
 * in a fork may have been halfway through an update, so its heap is let be.
 * Returns whether nothing is left of the pool.
 */
bool heaps_forget(struct pool *pool)
{
	bool forgotten = true;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;

	cpus_read_lock();
	spin_lock_irqsave(&heaps_lock, flags);
	list_for_each_entry(heap, &heaps, list) {
		struct bin *bin = find_bin(heap, pool);

		if (!bin || !bin->pool)
			continue;
		if (cpu_online(heap->cpu))
			bin_retire(bin, &discarded);
		else
			forgotten = false;
	}
	spin_unlock_irqrestore(&heaps_lock, flags);
	cpus_read_unlock();
	slabs_destroy(&discarded);
	return forgotten && !atomic_long_read(&pool->slabs);
}

#if ASHLAR_SHADOWED
void heaps_inspect(void (*fn)(struct list_head *, void *), void *context)
{
	unsigned long flags;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	spin_lock(&heaps_lock);
	fn(&heaps, context);
	spin_unlock(&heaps_lock);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}
#endif

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A heap is one CPU's bins and its stock.
 *
 * Lock order, all with interrupts off:
 *
 *   ashlar_cpu.lock   this CPU's heap and the slabs that it owns
 *     heaps_lock      the list of heaps, and a cache's bins in all of them
 *       pool->lock    a pool's shared slabs
 *
 * caches_lock may be held around heaps_lock; every other lock is a leaf. Pages
 * are taken and returned with no lock held, after which the task may be on
 * another CPU.
 */
#ifndef ASHLAR_CORE_HEAP_H
#define ASHLAR_CORE_HEAP_H

#include "local_lock.h"
#include "percpu.h"
#include "stock.h"

/* Returns this CPU's bin at @offset. Needs the local lock, which gave @flags. */
static __always_inline struct bin *locked_class_bin(unsigned int offset,
						    unsigned long flags)
{
	struct heap *heap = this_cpu_read_locked(ashlar_cpu.heap, flags);
	struct bin *bin = (void *)heap->bins + offset;

	/* The heap may be revoked, so it must not be read a second time. */
	OPTIMIZER_HIDE_VAR(bin);
	return bin;
}

/*
 * Returns the bin of the cache @pool, which may not be set up yet. Returns NULL
 * if the heap has no page of bins for it, or if @mask is 0.
 */
static __always_inline struct bin *masked_cache_bin(const struct heap *heap,
						    const struct pool *pool,
						    unsigned long mask)
{
	unsigned int index = pool->id - NR_CLASSES;
	struct bin *page = heap->cache_bins[index / BINS_PER_PAGE];

	page = (struct bin *)((unsigned long)page & mask);
	return page ? &page[index % BINS_PER_PAGE] : NULL;
}

static __always_inline struct bin *heap_cache_bin(const struct heap *heap,
						  const struct pool *pool)
{
	return masked_cache_bin(heap, pool, ULONG_MAX);
}

/*
 * Returns the bin of @pool, or NULL if ashlar_heap_extend() has to make room
 * for it.
 */
static inline struct bin *heap_bin(struct heap *heap, const struct pool *pool)
{
	if (pool_is_cache(pool))
		return heap_cache_bin(heap, pool);
	return heap == NO_HEAP ? NULL : &heap->bins[pool->id];
}

/*
 * Takes this CPU's revoked heap back, and returns it or NO_HEAP. Needs the
 * local lock.
 */
struct heap *ashlar_heap_reattach(struct list_head *discarded);

/*
 * Takes the local lock for a slow path, and returns this CPU's heap or NO_HEAP.
 * Slabs that become empty under the lock are collected in @discarded.
 */
static inline struct heap *heap_lock(unsigned long *flags,
				     struct list_head *discarded)
{
	struct heap *heap = this_heap_lock(flags);

	return likely(heap != NO_HEAP) ? heap : ashlar_heap_reattach(discarded);
}

/* Drops the local lock, frees the slabs in @discarded, and returns their bytes. */
static inline size_t heap_unlock(unsigned long flags,
				 struct list_head *discarded)
{
	this_heap_unlock(flags);
	return list_empty(discarded) ? 0 : ashlar_slabs_destroy(discarded);
}

/* Sets up a bin of this CPU's heap. Needs the local lock. */
void ashlar_heap_add_bin(struct bin *bin, struct pool *pool);

/*
 * The module calls these two. In user space, the first allocation calls
 * ashlar_init().
 */
int ashlar_init(void);
void ashlar_exit(void);

/* Call these with no lock held. */
bool ashlar_heap_extend(const struct pool *pool, gfp_t gfp);
size_t ashlar_heap_destroy(struct heap *heap);
size_t ashlar_heap_drain(void);
void ashlar_heap_prune(void);

size_t ashlar_heaps_count_idle(void);
long ashlar_heaps_count_live(struct pool *pool);
struct large_count ashlar_heaps_count_large(void);
bool ashlar_heaps_forget(struct pool *pool);

/* Calls @fn with the list of heaps and this CPU's heap, under their locks. */
typedef void (*heaps_fn)(struct list_head *heaps, struct heap *own,
			 void *context);
void ashlar_heaps_inspect(heaps_fn fn, void *context);

#endif /* ASHLAR_CORE_HEAP_H */

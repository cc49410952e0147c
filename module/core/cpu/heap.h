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

/* Needs the local lock, which gave @flags. */
static __always_inline struct bin *locked_class_bin(unsigned int offset,
						    unsigned long flags)
{
	struct heap *heap = this_cpu_read_locked(ashlar_cpu.heap, flags);
	struct bin *bin = (void *)heap->bins + offset;

	/* The heap may be revoked, so it must not be read a second time. */
	OPTIMIZER_HIDE_VAR(bin);
	return bin;
}

/* NULL if the heap has no block for it, or @mask is 0. It may have no pool yet. */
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

static inline struct bin *heap_bin(struct heap *heap, const struct pool *pool)
{
	if (pool_is_cache(pool))
		return heap_cache_bin(heap, pool);
	return heap == NO_HEAP ? NULL : &heap->bins[pool->id];
}

/* Needs the local lock. Returns the heap that was revoked, or NO_HEAP. */
struct heap *ashlar_heap_reattach(struct list_head *discarded);

/*
 * A slow path's section of the local lock. Returns this CPU's heap, which may
 * be NO_HEAP. Slabs that come free meanwhile are collected in @discarded.
 */
static inline struct heap *heap_lock(unsigned long *flags,
				     struct list_head *discarded)
{
	struct heap *heap = this_heap_lock(flags);

	return likely(heap != NO_HEAP) ? heap : ashlar_heap_reattach(discarded);
}

/* Returns the bytes of slabs freed. */
static inline size_t heap_unlock(unsigned long flags,
				 struct list_head *discarded)
{
	this_heap_unlock(flags);
	return list_empty(discarded) ? 0 : ashlar_slabs_destroy(discarded);
}

/* Needs the local lock. */
void ashlar_heap_add_bin(struct bin *bin, struct pool *pool);

/* The module calls these two. In user space the first allocation starts up. */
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

/* For verify.c: the list of heaps and this CPU's, with the locks held. */
typedef void (*heaps_fn)(struct list_head *heaps, struct heap *own,
			 void *context);
void ashlar_heaps_inspect(heaps_fn fn, void *context);

#endif /* ASHLAR_CORE_HEAP_H */

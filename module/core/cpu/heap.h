/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A heap is one CPU's bins.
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

#include <linux/build_bug.h>
#include <linux/local_lock.h>
#include <linux/percpu.h>

#include "bin.h"

#define MAX_CACHES 4096
#define BINS_PER_BLOCK 64

struct heap {
	struct bin bins[NR_CLASSES];
	/* The caches' bins, in blocks that are allocated on first use. */
	struct bin *cache_bins[MAX_CACHES / BINS_PER_BLOCK];
	unsigned int nr_blocks;
	/* NO_CPU while it is parked. */
	unsigned int cpu;
	/* The CPU is past going offline, so nothing would drain this later. */
	bool transient;
	/* About the bytes that were held when ashlar_heap_tidy() last drained it. */
	size_t level;
	struct list_head list;
};

struct ashlar_cpu {
	local_lock_t lock;
	/* Starts at a constant heap whose bins have no object and no room. */
	struct heap *heap;
	unsigned int heapless_frees;
};

extern const struct heap ashlar_empty_heap;
#define NO_HEAP ((struct heap *)&ashlar_empty_heap)
#define NO_CPU UINT_MAX

DECLARE_PER_CPU(struct ashlar_cpu, ashlar_cpu);

static __always_inline struct heap *this_heap(void)
{
	return this_cpu_read(ashlar_cpu.heap);
}

static_assert(sizeof(struct bin) == BIN_SIZE);

static __always_inline struct bin *this_class_bin(unsigned int offset)
{
	return (void *)this_heap()->bins + offset;
}

/* NULL if the heap has no block for it. The bin may have no pool yet. */
static __always_inline struct bin *heap_cache_bin(const struct heap *heap,
						  const struct pool *pool)
{
	unsigned int index = pool->id - NR_CLASSES;
	struct bin *block = heap->cache_bins[index / BINS_PER_BLOCK];

	return block ? &block[index % BINS_PER_BLOCK] : NULL;
}

static inline struct bin *heap_bin(struct heap *heap, const struct pool *pool)
{
	if (pool_is_cache(pool))
		return heap_cache_bin(heap, pool);
	return heap == NO_HEAP ? NULL : &heap->bins[pool->id];
}

/* Needs the local lock. */
void ashlar_heap_add_bin(struct bin *bin, struct pool *pool);

/* The module calls these two. In user space the first allocation starts up. */
int ashlar_init(void);
void ashlar_exit(void);

/* Call these with no lock held. */
bool ashlar_heap_extend(const struct pool *pool, gfp_t gfp);
void ashlar_heap_release(struct heap *heap);
size_t ashlar_heap_drain(void);

size_t ashlar_heaps_drain(void);
size_t ashlar_heaps_count_idle(void);
long ashlar_heaps_count_live(struct pool *pool);
bool ashlar_heaps_forget(struct pool *pool);

/* For verify.c: the list of heaps, with the locks held. */
void ashlar_heaps_inspect(void (*fn)(struct list_head *, void *),
			  void *context);

#endif /* ASHLAR_CORE_HEAP_H */

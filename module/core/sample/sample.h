/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The heap profiler. An allocation of s bytes is sampled with probability
 * s / interval, and then stands for the larger of the two, so every sum of
 * samples is unbiased.
 *
 * Each CPU lays its allocations into windows of one interval, and samples the one
 * that covers a random byte of each. One that does not fit starts the next. So a
 * run of small blocks is off by a sample or two however long it is, where
 * independent draws would be off by the root of their number.
 *
 * A sampled block has a descriptor to itself, which keeps its free off the fast
 * path and remembers what to take back.
 */
#ifndef ASHLAR_CORE_SAMPLE_H
#define ASHLAR_CORE_SAMPLE_H

#include <core/cpu/heap.h>

#include "stacks.h"

/*
 * A live sample takes a page, so a shorter interval would cost more than the
 * heap.
 */
#define MIN_SAMPLE_INTERVAL SZ_4K
#define MAX_SAMPLE_INTERVAL SZ_1G

#ifndef MAX_STACK_DEPTH
#define MAX_STACK_DEPTH 256
#endif

/*
 * Sampling shuts the allocating fast paths by changing the operands of tests that
 * they make anyway, so it costs them no instruction while it is off.
 */
struct sampling {
	/* Up to this size, blocks come straight from a bin. */
	size_t fast_size;
	/* This masks the address of a heap's bins for caches. */
	unsigned long fast_caches;
	/* The interval is 0 while sampling is off. */
	size_t interval;
};

extern struct sampling ashlar_sampling __read_mostly;

/*
 * Starts sampling into @table, which is @size bytes of zeroes. Returns -EINVAL
 * for an @interval out of range, and -EBUSY if sampling is on.
 */
int ashlar_sampling_start(struct stack_table *table, size_t size,
			  size_t interval, const struct stack_ops *ops);

/*
 * Goes on sampling in the child of a fork, which has put a copy of @size bytes
 * in the table's place.
 */
void ashlar_sampling_restart(size_t size);

/* Stops sampling. Sampled blocks must be freed before it starts again. */
void ashlar_sampling_stop(void);

bool ashlar_sample_draw(size_t size);

/* Decides whether to sample an allocation. */
static inline bool sample_is_due(size_t size)
{
	return unlikely(ashlar_sampling.interval) && ashlar_sample_draw(size);
}

/*
 * While sampling is on, this is the fast path for the blocks between two
 * samples. The slow paths try it first.
 */
static __always_inline void *alloc_between_samples(size_t size)
{
	unsigned long flags;
	struct heap *heap;
	void *p = NULL;

	if (ASHLAR_SHADOWED || likely(!ashlar_sampling.interval) ||
	    size > MAX_CLASS_SIZE)
		return NULL;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	if (likely(size <= heap->window.clear &&
		   heap->window.clear < ashlar_sampling.interval))
		p = bin_pop((void *)heap->bins + size_bin_offset(size));
	if (likely(p))
		heap->window.clear -= size;
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return p;
}

static __always_inline void *alloc_aligned_between_samples(size_t size,
							   size_t align)
{
	return align <= MIN_ALIGN ? alloc_between_samples(size) : NULL;
}

/* Charges @block, of @size bytes, to the caller's stack. Hold no lock. */
void ashlar_sample_take(struct ashlar_slab *block, size_t size);

/* Takes the bytes of @block back from its stack, if it is sampled. */
void ashlar_sample_drop(struct ashlar_slab *block);

static inline bool is_sampled(const struct ashlar_slab *block)
{
	return !block->bound && block->site;
}

/* Allocates a sampled object of @pool in a lone slab. Returns its link, or NULL. */
struct link *ashlar_lone_alloc(struct pool *pool, size_t size, gfp_t gfp);
void ashlar_lone_free(struct ashlar_slab *slab);

#endif /* ASHLAR_CORE_SAMPLE_H */

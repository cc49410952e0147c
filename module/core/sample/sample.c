// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Decides which allocations are sampled, and records them. sample.h has the
 * method.
 */
#include <linux/errno.h>
#include <linux/random.h>

#include <core/base/pages.h>

#include "sample.h"
#include "stacks.h"

struct sampling ashlar_sampling __read_mostly = {
	.fast_size = MAX_CLASS_SIZE,
	.fast_caches = ULONG_MAX,
};

static atomic_long_t nr_windows;

static void set_interval(size_t interval)
{
	WRITE_ONCE(ashlar_sampling.interval, interval);
	WRITE_ONCE(ashlar_sampling.fast_size, interval ? 0 : MAX_CLASS_SIZE);
	WRITE_ONCE(ashlar_sampling.fast_caches, interval ? 0 : ULONG_MAX);
}

int ashlar_sampling_start(struct stack_table *table, size_t size,
			  size_t interval, const struct stack_ops *ops)
{
	int error;

	if (interval < MIN_SAMPLE_INTERVAL || interval > MAX_SAMPLE_INTERVAL)
		return -EINVAL;
	error = ashlar_init() ?: ashlar_stacks_open(table, size, interval, ops);
	if (error)
		return error;
	atomic_long_set(&nr_windows, get_random_u64());
	set_interval(interval);
	return 0;
}

void ashlar_sampling_restart(size_t size)
{
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;

	ashlar_stacks_inherit(size);
	/* Without a new seed, all children would sample the same allocations. */
	atomic_long_set(&nr_windows, get_random_u64());
	heap = heap_lock(&flags, &discarded);
	if (heap != NO_HEAP)
		heap->window = (struct sample_window){};
	heap_unlock(flags, &discarded);
}

void ashlar_sampling_stop(void)
{
	set_interval(0);
	ashlar_stacks_close();
}

/*
 * Returns a random number, by passing a counter through the finalizer of
 * SplitMix64.
 */
static u32 random_below(size_t limit)
{
	u64 bits = atomic_long_add_return(1, &nr_windows);

	bits *= 0x9e3779b97f4a7c15ULL;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return (bits >> 32) * limit >> 32;
}

/* Lays @size bytes into @window, and tells whether they cover its sampled byte. */
static bool window_advance(struct sample_window *window, size_t size,
			   size_t interval)
{
	size_t left = window->clear + window->rest;

	/* The window may be from an earlier start, which had a longer interval. */
	if (size > left || left > interval) {
		left = interval;
		window->clear = random_below(interval);
		window->rest = interval - window->clear;
	}
	if (size <= window->clear) {
		window->clear -= size;
		return false;
	}
	*window = (struct sample_window){ .clear = left - size };
	return true;
}

bool ashlar_sample_draw(size_t size)
{
	size_t interval = READ_ONCE(ashlar_sampling.interval);
	struct sample_window spare = {};
	unsigned long flags;
	struct heap *heap;
	bool due;

	if (size >= interval)
		return interval;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	due = window_advance(heap == NO_HEAP ? &spare : &heap->window, size,
			     interval);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return due;
}

/* This many frames fit on any stack. A coroutine's may have no room for more. */
#define FEW_FRAMES 32

/* This is not inlined, so that only a sample needs stack space for the frames. */
noinline void ashlar_sample_take(struct ashlar_slab *block, size_t size)
{
	size_t weight = max(size, READ_ONCE(ashlar_sampling.interval));
	u64 few[FEW_FRAMES], *many = NULL, *frames;
	int depth, most;

	if (MAX_STACK_DEPTH > FEW_FRAMES)
		many = alloc_pages_exact(MAX_STACK_DEPTH * sizeof(*many),
					 GFP_ATOMIC);
	frames = many ?: few;
	most = many ? MAX_STACK_DEPTH : FEW_FRAMES;
	depth = ashlar_stack_ops->trace(frames, most);
	if (depth == most)
		frames[depth - 1] = FRAME_CUT;
	if (depth >= 0) {
		block->site = ashlar_stacks_charge(frames, depth, weight);
		if (block->site)
			block->weight = weight;
	}
	if (many)
		free_pages_exact(many, MAX_STACK_DEPTH * sizeof(*many));
}

void ashlar_sample_drop(struct ashlar_slab *block)
{
	if (likely(!is_sampled(block)))
		return;
	ashlar_stacks_uncharge(block->site, block->weight);
	block->site = 0;
	block->weight = 0;
}

struct link *ashlar_lone_alloc(struct pool *pool, size_t size, gfp_t gfp)
{
	struct ashlar_slab *slab = ashlar_slab_create(pool, 1, gfp_try(gfp));

	if (!slab)
		return NULL;
	/* See slab_is_lone(). */
	slab->capacity = 0;
	slab->bound = 0;
	slab->site = 0;
	link_clear(slab->base);
	atomic_long_add(1, &pool->unbinned);
	ashlar_sample_take(slab, size);
	ashlar_home_publish();
	return slab->base;
}

void ashlar_lone_free(struct ashlar_slab *slab)
{
	struct pool *pool = slab->pool;
	LIST_HEAD(discarded);

	ashlar_sample_drop(slab);
	slab->capacity = 1;
	ashlar_slab_discard(slab, &discarded);
	/*
	 * The count drops last, since a cache with no live object may be
	 * destroyed.
	 */
	atomic_long_sub(1, &pool->unbinned);
	ashlar_slabs_destroy(&discarded);
	ashlar_home_publish();
}

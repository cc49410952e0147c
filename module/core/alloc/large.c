// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Large blocks, which are too large for a size class. Most are a run of pages
 * from the page allocator, whose first page points to the descriptor. What the
 * page allocator cannot serve is a vmalloc block: an area of its own, which is
 * found by its address in a hash table.
 */
#include <linux/hash.h>
#include <linux/kmemleak.h>
#include <linux/string.h>
#include <linux/vmalloc.h>
#include <trace/events/ashlar.h>

#include <core/base/faults.h>
#include <core/base/limit.h>
#include <core/base/pages.h>
#include <core/cpu/heap.h>
#include <core/cpu/reclaim.h>
#include <core/sample/sample.h>

#include "large.h"

#define MAX_RUN_SIZE (PAGE_SIZE << MAX_PAGE_ORDER)

/* This is more than any address space has, yet safe to round and to add. */
#define MAX_BLOCK_SIZE (LONG_MAX / 4)

static DEFINE_SPINLOCK(vmalloc_lock);
static struct hlist_head vmalloc_blocks[1 << VMALLOC_HASH_BITS];

static struct hlist_head *vmalloc_bucket(const void *address)
{
	return &vmalloc_blocks[hash_ptr(address, VMALLOC_HASH_BITS)];
}

/* Lets the block be found from its address. */
static void block_list(struct ashlar_slab *block)
{
	unsigned long flags;

	if (!is_vmalloc_addr(block->base)) {
		slab_attach(block->base, block);
		return;
	}
	spin_lock_irqsave(&vmalloc_lock, flags);
	hlist_add_head(&block->vmalloc_node, vmalloc_bucket(block->base));
	spin_unlock_irqrestore(&vmalloc_lock, flags);
}

static void block_unlist(struct ashlar_slab *block)
{
	unsigned long flags;

	if (!is_vmalloc_addr(block->base)) {
		slab_attach(block->base, NULL);
		return;
	}
	spin_lock_irqsave(&vmalloc_lock, flags);
	hlist_del(&block->vmalloc_node);
	spin_unlock_irqrestore(&vmalloc_lock, flags);
}

struct ashlar_slab *ashlar_vmalloc_find(const void *address)
{
	struct ashlar_slab *block;
	unsigned long flags;

	spin_lock_irqsave(&vmalloc_lock, flags);
	hlist_for_each_entry(block, vmalloc_bucket(address), vmalloc_node)
		if (block->base == address)
			break;
	spin_unlock_irqrestore(&vmalloc_lock, flags);
	return block;
}

/*
 * Takes a run for @block. To align it, this asks for @slack bytes more, and
 * gives back what is left on either side.
 */
static bool run_alloc(struct ashlar_slab *block, size_t size, size_t slack,
		      gfp_t gfp)
{
	void *start = ashlar_pages_get(size + slack, gfp);
	size_t lead;

	if (!start)
		return false;
	block->base = PTR_ALIGN(start, slack + PAGE_SIZE);
	block->start = block->base;
	block->size = size;

	lead = block->base - start;
	if (lead)
		ashlar_pages_put(start, lead);
	if (lead < slack)
		ashlar_pages_put(block->base + size, slack - lead);
	return true;
}

static bool area_alloc(struct ashlar_slab *block, size_t size, size_t slack,
		       gfp_t gfp)
{
	block->size = size + slack;
	if (!ashlar_charge_gfp(block->size, gfp))
		return false;
	block->start = ashlar_settle(
		block->size, __vmalloc(block->size, gfp_for_vmalloc(gfp)));
	if (!block->start)
		return false;
	block->base = PTR_ALIGN(block->start, slack + PAGE_SIZE);
	return true;
}

/*
 * Makes a large block of a run, or else of a vmalloc area if the caller may
 * sleep.
 */
static struct ashlar_slab *block_create(size_t size, size_t slack, gfp_t gfp)
{
	bool may_map = gfpflags_allow_blocking(gfp) && !(gfp & __GFP_COMP);
	size_t run = slack ? size : alloc_pages_size_roundup(size);
	struct ashlar_slab *block = ashlar_descriptor_alloc(gfp);

	if (!block)
		return NULL;
	if ((run + slack <= MAX_RUN_SIZE &&
	     run_alloc(block, run, slack, may_map ? gfp_try(gfp) : gfp)) ||
	    (may_map && area_alloc(block, size, slack, gfp))) {
		ashlar_stock_count_large(1, large_size(block));
		return block;
	}
	ashlar_descriptor_free(block);
	return NULL;
}

/* Makes a block that the stock could not serve, reclaiming memory as needed. */
static struct ashlar_slab *block_create_anyhow(size_t size, size_t slack,
					       gfp_t gfp)
{
	struct ashlar_slab *block;

	/* A stock is part of a heap, which the next request will want. */
	if (unlikely(this_heap() == NO_HEAP))
		ashlar_heap_extend(ashlar_class_pools, gfp_try(gfp));
	ashlar_reclaim_for(size, gfp);
	block = block_create(size, slack, gfp);
	if (!block && ashlar_reclaim_all(gfp))
		block = block_create(size, slack, gfp);
	return block;
}

void *ashlar_large_alloc(size_t size, size_t align, gfp_t gfp)
{
	size_t slack = max_t(size_t, align, PAGE_SIZE) - PAGE_SIZE;
	struct ashlar_slab *block = NULL;
	size_t wanted = size;

	if (size > MAX_BLOCK_SIZE || align > MAX_BLOCK_SIZE ||
	    fault_is_injected(size, gfp))
		return NULL;
	size = PAGE_ALIGN(size ?: 1);
	if (!slack)
		block = ashlar_stock_take_block(alloc_pages_size_roundup(size));
	if (block && gfp & __GFP_ZERO)
		memset(block->start, 0, block->size);
	if (!block)
		block = block_create_anyhow(size, slack, gfp);
	if (!block)
		return NULL;

	block_list(block);
	/* kmemleak knows of vmalloc areas already. */
	if (!is_vmalloc_addr(block->base))
		kmemleak_alloc(block->base, large_size(block), 1, gfp);
	if (sample_is_due(wanted))
		ashlar_sample_take(block, wanted);
	trace_ashlar_large_alloc(block->base, large_size(block));
	ashlar_home_publish();
	return block->base;
}

void ashlar_large_free(struct ashlar_slab *block)
{
	size_t size = large_size(block);

	trace_ashlar_large_free(block->base, size);
	ashlar_sample_drop(block);
	block_unlist(block);
	if (is_vmalloc_addr(block->base)) {
		ashlar_stock_count_large(-1, -size);
		ashlar_home_vfree(block->start, block->size);
		ashlar_uncharge(block->size);
		ashlar_descriptor_free(block);
	} else {
		kmemleak_free(block->base);
		ashlar_stock_put_block(block);
	}
	ashlar_home_publish();
}

/*
 * Lets the home resize a block. Its address does not lead to it while it may
 * move.
 */
static void *resize_in_home(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	void *start;

	block_unlist(block);
	start = ashlar_home_resize(block->start, block->size, size, gfp);
	if (start) {
		block->start = start;
		block->base = start;
	}
	block_list(block);
	return start;
}

static bool grow(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	size_t more = size - block->size;

	return ashlar_charge(more) &&
	       ashlar_settle(more, resize_in_home(block, size, gfp));
}

static bool shrink(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	size_t less = block->size - size;

	if (is_vmalloc_addr(block->base)) {
		if (!resize_in_home(block, size, gfp))
			return false;
		ashlar_uncharge(less);
	} else if (less) {
		/*
		 * kmemleak must be told before another block can have those
		 * pages.
		 */
		kmemleak_free(block->base);
		kmemleak_alloc(block->base, size, 1, gfp);
		ashlar_pages_put(block->start + size, less);
	}
	return true;
}

/*
 * Resizes a block without a second copy, or returns NULL and leaves it as it
 * was.
 */
void *ashlar_large_resize(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	if (size > MAX_BLOCK_SIZE || block->base != block->start)
		return NULL;
	size = PAGE_ALIGN(size);
	if (!is_vmalloc_addr(block->base))
		size = alloc_pages_size_roundup(size);

	if (!(size > block->size ? grow(block, size, gfp) :
				   shrink(block, size, gfp)))
		return NULL;
	ashlar_stock_count_large(0, size - block->size);
	block->size = size;
	ashlar_sample_drop(block);
	if (sample_is_due(size))
		ashlar_sample_take(block, size);
	ashlar_home_publish();
	return block->base;
}

size_t ashlar_large_count(size_t *bytes)
{
	struct large_count count = ashlar_heaps_count_large();

	/* The counts change while they are read, so their sums may be negative. */
	*bytes = max(count.bytes, 0L);
	return max(count.blocks, 0L);
}

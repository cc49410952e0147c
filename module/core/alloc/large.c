// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Large blocks. A page run comes from the page allocator, and its first page
 * points to its descriptor. A huge block is a vmalloc area, for sizes that the
 * page allocator cannot serve, and is found by address in a hash table.
 */
#include <linux/hash.h>
#include <linux/kmemleak.h>
#include <linux/vmalloc.h>
#include <trace/events/ashlar.h>

#include <core/base/limit.h>
#include <core/base/pages.h>
#include <core/cpu/reclaim.h>
#include <core/sample/sample.h>

#include "large.h"
#include "scratch.h"

#define MAX_RUN_SIZE (PAGE_SIZE << MAX_PAGE_ORDER)

/* More than any address space, yet safe to round and to add. */
#define MAX_BLOCK_SIZE (LONG_MAX / 4)

#define HUGE_HASH_BITS 8

static DEFINE_SPINLOCK(huge_lock);
static struct hlist_head huge_blocks[1 << HUGE_HASH_BITS];

static atomic_long_t nr_blocks;
static atomic_long_t block_bytes;

static struct hlist_head *huge_bucket(const void *address)
{
	return &huge_blocks[hash_ptr(address, HUGE_HASH_BITS)];
}

/* Lets the block be found from its address. */
static void block_list(struct ashlar_slab *block)
{
	unsigned long flags;

	if (!is_vmalloc_addr(block->base)) {
		slab_attach(block->base, block);
		return;
	}
	spin_lock_irqsave(&huge_lock, flags);
	hlist_add_head(&block->huge_node, huge_bucket(block->base));
	spin_unlock_irqrestore(&huge_lock, flags);
}

static void block_unlist(struct ashlar_slab *block)
{
	unsigned long flags;

	if (!is_vmalloc_addr(block->base)) {
		slab_attach(block->base, NULL);
		return;
	}
	spin_lock_irqsave(&huge_lock, flags);
	hlist_del(&block->huge_node);
	spin_unlock_irqrestore(&huge_lock, flags);
}

struct ashlar_slab *ashlar_huge_find(const void *address)
{
	struct ashlar_slab *block;
	unsigned long flags;

	spin_lock_irqsave(&huge_lock, flags);
	hlist_for_each_entry(block, huge_bucket(address), huge_node)
		if (block->base == address)
			break;
	spin_unlock_irqrestore(&huge_lock, flags);
	return block;
}

/* Asks for @slack bytes more, then gives back what is on either side. */
static bool run_alloc(struct ashlar_slab *block, size_t size, size_t slack,
		      gfp_t gfp)
{
	void *start = ashlar_pages_get(size + slack, gfp);
	size_t lead;

	if (!start)
		return false;
	block->base = PTR_ALIGN(start, slack + PAGE_SIZE);
	block->start = block->base;
	block->origin = block->base;
	block->size = size;

	lead = block->base - start;
	if (lead)
		ashlar_pages_put(start, lead);
	if (lead < slack)
		ashlar_pages_put(block->base + size, slack - lead);
	return true;
}

static bool huge_alloc(struct ashlar_slab *block, size_t size, size_t slack,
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

static void count_blocks(long blocks, long bytes)
{
	atomic_long_add(blocks, &nr_blocks);
	atomic_long_add(bytes, &block_bytes);
}

static struct ashlar_slab *block_create(size_t size, size_t slack, gfp_t gfp)
{
	struct ashlar_slab *block =
		ashlar_descriptor_alloc(gfp & ~ASHLAR_HOME_GROWS);
	bool may_map = gfpflags_allow_blocking(gfp) && !(gfp & __GFP_COMP);
	size_t run = slack ? size : ashlar_home_run_size(size);

	if (!block)
		return NULL;
	if (may_map && ashlar_home_prefers_vmalloc(size, gfp) &&
	    huge_alloc(block, size, slack, gfp))
		goto created;
	if (run + slack <= MAX_RUN_SIZE &&
	    run_alloc(block, run, slack, may_map ? gfp_try(gfp) : gfp))
		goto created;
	if (may_map && huge_alloc(block, size, slack, gfp))
		goto created;
	ashlar_descriptor_free(block);
	return NULL;
created:
	count_blocks(1, large_size(block));
	return block;
}

void *ashlar_large_alloc(size_t size, size_t align, gfp_t gfp)
{
	size_t slack = max_t(size_t, align, PAGE_SIZE) - PAGE_SIZE;
	struct ashlar_slab *block;
	size_t wanted = size;
	u16 serial = 0;

	if (size > MAX_BLOCK_SIZE || align > MAX_BLOCK_SIZE ||
	    ashlar_home_inject_fault(size, gfp))
		return NULL;
	size = PAGE_ALIGN(size ?: 1);
	block = ashlar_scratch_take(slack ? size : ashlar_home_run_size(size),
				    align, gfp, &serial);
	if (!block) {
		ashlar_reclaim_for(size, gfp);
		block = block_create(size, slack, gfp);
	}
	if (!block && ashlar_reclaim_all(gfp))
		block = block_create(size, slack, gfp);
	if (!block)
		return NULL;

	block->serial = serial;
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

static void run_free(struct ashlar_slab *block)
{
	kmemleak_free(block->base);
	/* The page allocator does the wiping. */
	if (!want_init_on_free() && ashlar_scratch_keep(block))
		return;
	count_blocks(-1, -block->size);
	ashlar_pages_put(block->start, block->size);
	ashlar_descriptor_free(block);
}

void ashlar_large_free(struct ashlar_slab *block)
{
	size_t size = large_size(block);

	trace_ashlar_large_free(block->base, size);
	ashlar_sample_drop(block);
	block_unlist(block);
	if (is_vmalloc_addr(block->base)) {
		count_blocks(-1, -size);
		ashlar_home_vfree(block->start, block->size);
		ashlar_uncharge(block->size);
		ashlar_descriptor_free(block);
	} else {
		run_free(block);
	}
	ashlar_home_publish();
}

/* Nothing leads to the block while it may move. */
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

static void retrack(struct ashlar_slab *run, size_t size, gfp_t gfp)
{
	kmemleak_free(run->base);
	kmemleak_alloc(run->base, size, 1, gfp);
}

static bool grow(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	size_t more = size - block->size;

	if (!is_vmalloc_addr(block->base) &&
	    ashlar_scratch_extend(block, more, gfp)) {
		retrack(block, size, gfp);
		return true;
	}
	if (!ashlar_charge(more) ||
	    !ashlar_settle(more, resize_in_home(block, size, gfp)))
		return false;
	count_blocks(0, more);
	return true;
}

static bool shrink(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	size_t less = block->size - size;

	if (is_vmalloc_addr(block->base)) {
		if (!resize_in_home(block, size, gfp))
			return false;
		ashlar_uncharge(less);
	} else if (less) {
		/* Before another block can have those pages. */
		retrack(block, size, gfp);
		ashlar_pages_put(block->start + size, less);
	}
	count_blocks(0, -less);
	return true;
}

/* Resizes without a second copy, or returns NULL and leaves the block as it was. */
void *ashlar_large_resize(struct ashlar_slab *block, size_t size, gfp_t gfp)
{
	if (size > MAX_BLOCK_SIZE || block->base != block->start)
		return NULL;
	size = PAGE_ALIGN(size);
	if (!is_vmalloc_addr(block->base))
		size = ashlar_home_run_size(size);

	if (!(size > block->size ? grow(block, size, gfp) :
				   shrink(block, size, gfp)))
		return NULL;
	block->size = size;
	ashlar_sample_drop(block);
	if (sample_is_due(size))
		ashlar_sample_take(block, size);
	ashlar_home_publish();
	return block->base;
}

size_t ashlar_large_count(size_t *bytes)
{
	struct large_count scratch = ashlar_heaps_count_scratch();

	/* The counts move while they are read, so keep the sums possible. */
	*bytes = max(scratch.bytes + atomic_long_read(&block_bytes), 0L);
	return max(scratch.blocks + atomic_long_read(&nr_blocks), 0L);
}

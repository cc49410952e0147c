// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/cpu.h>
#include <linux/smp.h>

#include <core/base/limit.h>

#include "ownership.h"
#include "refill.h"
#include "slowpath.h"

/* Memory may rise by this much, or by this share, before a heap is drained. */
#define TIDY_BYTES SZ_256K
#define TIDY_SHARE 32

/* One block of this share of that is worth a drain: freed slabs may fit it. */
#define TIDY_BLOCK_SHARE 8

/* Below its level, a heap lowers that by this share of what it asks for. */
#define TIDY_FADE 8

/* A CPU's first few frees get no heap, as they may be the last thing it does. */
#define HEAPLESS_FREES 64

static struct bin *this_bin(struct pool *pool)
{
	struct bin *bin = heap_bin(this_heap(), pool);

	if (bin && unlikely(!bin->pool))
		ashlar_heap_add_bin(bin, pool);
	return bin;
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
		ashlar_heap_release(heap);
}

/*
 * The caller is about to ask for @growth bytes of pages. Objects in bins pin
 * their slabs, so drain whenever memory has risen by a step: sizes that are out
 * of use then give way. A program that only oscillates soon stops paying.
 */
void ashlar_heap_tidy(size_t growth, bool for_block)
{
	size_t held = ashlar_bytes_held() + growth;
	size_t step = max_t(size_t, TIDY_BYTES, held / TIDY_SHARE);
	unsigned long flags;
	struct heap *heap;
	bool due = false;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	if (heap != NO_HEAP) {
		/* A new heap has nothing to give, and may regrow what was drained. */
		due = heap->level &&
		      (held > heap->level + step ||
		       (for_block && growth >= step / TIDY_BLOCK_SHARE));
		if (!heap->level)
			heap->level = max(held, ashlar_bytes_peak());
		else if (due)
			heap->level = held;
		else if (held < heap->level)
			heap->level -=
				min(heap->level - held, growth / TIDY_FADE);
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	if (due)
		ashlar_heap_drain();
}

static struct ashlar_slab *heap_grow(struct pool *pool, long live, gfp_t gfp)
{
	/* A CPU that frees what others allocate is as busy as they are. */
	unsigned int capacity =
		ashlar_pool_slab_capacity(pool, max(live, -live));
	struct ashlar_slab *slab;

	ashlar_heap_tidy(capacity * pool->stride, false);
	slab = ashlar_slab_create(pool, capacity, gfp);
	if (!slab && ashlar_heap_drain())
		slab = ashlar_slab_create(pool, capacity, gfp);
	return slab;
}

struct link *ashlar_heap_alloc(struct pool *pool, gfp_t gfp)
{
	struct ashlar_slab *fresh = NULL;
	struct link *link = NULL;
	bool progress = true;
	unsigned long flags;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	while (progress) {
		struct bin *bin = this_bin(pool);
		long live;

		if (!bin) {
			local_unlock_irqrestore(&ashlar_cpu.lock, flags);
			progress = ashlar_heap_extend(pool, gfp);
			local_lock_irqsave(&ashlar_cpu.lock, flags);
			continue;
		}
		if (fresh)
			ashlar_slab_own(bin, fresh);
		fresh = NULL;
		link = ashlar_bin_alloc(bin);
		if (link)
			break;

		live = ashlar_bin_live(bin);
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);
		fresh = heap_grow(pool, live, gfp);
		progress = fresh;
		local_lock_irqsave(&ashlar_cpu.lock, flags);
	}
	heap_unlock(flags);

	/* The task moved to a CPU that has no bin and no page for one. */
	if (unlikely(fresh)) {
		LIST_HEAD(discarded);

		ashlar_slab_discard(fresh, &discarded);
		ashlar_slabs_destroy(&discarded);
	}
	return link;
}

/* Never fails: a CPU that has no bin for @pool makes do with a passing one. */
void ashlar_heap_free(struct pool *pool, struct link *link)
{
	bool wants_bin = false;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct bin *bin;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	bin = this_bin(pool);
	if (likely(bin)) {
		ashlar_bin_free(bin, link, &discarded);
	} else {
		struct bin passing;

		ashlar_bin_init(&passing, pool);
		ashlar_bin_free(&passing, link, &discarded);
		ashlar_bin_retire(&passing, &discarded);
		wants_bin = !(this_cpu_inc_return(ashlar_cpu.heapless_frees) %
			      HEAPLESS_FREES);
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);

	/* A free may hold any lock, so it must not even wake kswapd. */
	if (wants_bin && cpu_online(raw_smp_processor_id()))
		ashlar_heap_extend(pool, __GFP_NOWARN);
	ashlar_slabs_destroy(&discarded);
}

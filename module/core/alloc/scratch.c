// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A loop that takes and frees a scratch buffer would go to the page allocator
 * twice a round. So a heap remembers the last few sizes of run that it freed, and
 * keeps one run of each size that has been asked for again. A drain frees them.
 */
#include <core/cpu/heap.h>

#include "scratch.h"

static struct scratch *find_size(struct heap *heap, size_t size)
{
	for (int i = 0; i < NR_SCRATCH; i++)
		if (heap->scratch[i].size == size)
			return &heap->scratch[i];
	return NULL;
}

static void count_run(struct heap *heap, long sign, size_t size)
{
	heap->scratch_balance.blocks += sign;
	heap->scratch_balance.bytes += sign * size;
}

struct ashlar_slab *ashlar_scratch_take(size_t size, size_t align)
{
	struct ashlar_slab *run = NULL;
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;

	heap = ashlar_heap_lock(&flags, &discarded);
	scratch = find_size(heap, size);
	if (scratch && scratch->run &&
	    !IS_ALIGNED((unsigned long)scratch->run->base, align))
		scratch_drain(scratch, &discarded);
	if (scratch) {
		run = scratch->run;
		WRITE_ONCE(scratch->run, NULL);
		scratch->wanted = true;
		count_run(heap, !!run, size);
	} else {
		/* Their pages may be what this request needs. */
		for (int i = 0; i < NR_SCRATCH; i++)
			scratch_drain(&heap->scratch[i], &discarded);
	}
	heap_unlock(flags, &discarded);
	if (run)
		ashlar_shadow(run->start, size, ASHLAR_ACCESS_OPEN);
	return run;
}

bool ashlar_scratch_keep(struct ashlar_slab *run)
{
	struct scratch *scratch;
	LIST_HEAD(discarded);
	unsigned long flags;
	struct heap *heap;
	bool kept = false;

	ashlar_shadow(run->start, run->size, ASHLAR_ACCESS_FREED);
	heap = ashlar_heap_lock(&flags, &discarded);
	scratch = find_size(heap, run->size);
	if (scratch && scratch->wanted && !scratch->run) {
		WRITE_ONCE(scratch->run, run);
		count_run(heap, -1, run->size);
		kept = true;
	} else if (scratch) {
		/* Many of one size are a phase that ends, and no buffer. */
		scratch_drain(scratch, &discarded);
		scratch->wanted = false;
	} else if (heap != NO_HEAP) {
		scratch = &heap->scratch[heap->next_scratch++ % NR_SCRATCH];
		scratch_drain(scratch, &discarded);
		scratch->size = run->size;
		scratch->wanted = false;
	}
	heap_unlock(flags, &discarded);
	if (heap == NO_HEAP && ashlar_home_wants_heap())
		ashlar_heap_extend(ashlar_class_pools, __GFP_NOWARN);
	return kept;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Gets pages back from heaps and slabs. A free object in a bin keeps its whole
 * slab from being freed, and so does a single live object.
 *
 * A CPU that grows looks after its own heap, once for each RECLAIM_STEP of
 * growth, and disturbs no other CPU. Other CPUs' heaps are taken only for a
 * trim, a failed allocation or a timer. Such a sweep needs one fence for all of
 * them.
 */
#include <linux/cpumask.h>
#include <linux/smp.h>

#include "heap.h"
#include "reclaim.h"
#include "shrink.h"

void ashlar_reclaim_for(size_t growth, gfp_t gfp)
{
	if (!ashlar_stock_step_is_due(growth))
		return;
	ashlar_heap_prune();
	ashlar_stock_drain_blocks();
	if (gfpflags_allow_blocking(gfp))
		ashlar_shrink_sparse(MAX_SEARCH);
}

/*
 * Destroys the heaps that their CPUs are not using just now; or, for @idle_only,
 * those that have not been used since they were last revoked.
 */
static size_t sweep(bool idle_only)
{
	unsigned int cpu, self = raw_smp_processor_id();
	bool others = false, fenced;
	/* The address of a local variable names this sweep. */
	size_t freed = 0, *name = &freed;

	for_each_possible_cpu(cpu) {
		struct ashlar_cpu *state = per_cpu_ptr(&ashlar_cpu, cpu);
		bool wanted = !idle_only || READ_ONCE(state->revoked);

		if (ashlar_cpu_revoke(state, wanted ? name : NULL))
			others |= wanted && cpu != self;
	}
	fenced = others && ashlar_home_fence_cpus();
	for_each_possible_cpu(cpu) {
		struct heap *heap = NULL;

		if (fenced || cpu == self)
			heap = ashlar_cpu_seize(cpu, name, false);
		if (heap)
			freed += ashlar_heap_destroy(heap);
	}
	return freed;
}

size_t ashlar_reclaim_all(gfp_t gfp)
{
	size_t freed = ashlar_heap_drain();

	if (!gfpflags_allow_blocking(gfp))
		return freed;
	freed += sweep(false);
	return freed + ashlar_shrink_all();
}

size_t ashlar_reclaim_idle(void)
{
	size_t freed = ashlar_heap_drain();

	freed += sweep(true);
	return freed + ashlar_shrink_sparse(LONG_MAX);
}

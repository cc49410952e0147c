// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Objects in bins pin their slabs, and survivors pin the pages beside them. That
 * matters only if it raises the peak, so it is undone only as the peak rises:
 * every step, each heap is drained, or is destroyed if it was idle for the whole
 * step. Steps grow with the peak, so a process makes some 32 for each e-fold of
 * it, and one that only oscillates makes none.
 */
#include <linux/cpumask.h>
#include <linux/smp.h>

#include <core/base/limit.h>

#include "heap.h"
#include "reclaim.h"
#include "shrink.h"

/* A step is this share of the peak, and at least this much. */
#define STEP_SHARE 32
#define MIN_STEP SZ_256K

/* Keeps a call that searches sparse slabs to a millisecond or two. */
#define MAX_SEARCH 64

/* The bytes held at the last step. */
static atomic_long_t level;

/* The sweep over the CPUs: the next one to visit, and how many were busy. */
static atomic_t next_cpu;
static atomic_t nr_busy;

static bool destroy_if_idle(unsigned int cpu, size_t *freed)
{
	struct heap *heap = ashlar_cpu_seize(cpu, false);

	if (heap)
		*freed += ashlar_heap_destroy(heap);
	return heap;
}

/* Goes on with the sweep, but no further than the first idle heap. */
static void sweep(void)
{
	size_t freed = 0;

	while (atomic_read(&next_cpu) < (int)nr_cpu_ids) {
		unsigned int cpu = atomic_inc_return(&next_cpu) - 1;

		if (cpu >= nr_cpu_ids || cpu == raw_smp_processor_id() ||
		    !cpu_possible(cpu))
			continue;
		if (destroy_if_idle(cpu, &freed))
			return;
		/* One that has never come back may only just have gone idle. */
		if (ashlar_cpu_revoke(per_cpu_ptr(&ashlar_cpu, cpu)) > 1)
			atomic_inc(&nr_busy);
	}
}

void ashlar_reclaim_for(size_t growth, gfp_t gfp)
{
	size_t held = ashlar_bytes_held();
	/* Draining a heap takes about as long as faulting in its largest slab. */
	size_t step = max3((size_t)MIN_STEP, held / STEP_SHARE,
			   (size_t)atomic_read(&nr_busy) * MAX_SLAB_SIZE);
	long last = atomic_long_read(&level);

	/* A request that is going to fail must not raise the level far. */
	held += min(growth, step);
	if (held <= (size_t)last)
		return;
	if (held > last + step &&
	    atomic_long_try_cmpxchg(&level, &last, held)) {
		ashlar_heap_drain();
		atomic_set(&nr_busy, 0);
		atomic_set(&next_cpu, 0);
	}
	if (!gfpflags_allow_blocking(gfp))
		return;
	sweep();
	ashlar_shrink_sparse(min_t(size_t, growth / PAGE_SIZE, MAX_SEARCH));
}

size_t ashlar_reclaim_all(gfp_t gfp)
{
	size_t freed = ashlar_heap_drain();
	unsigned int cpu;

	if (!gfpflags_allow_blocking(gfp))
		return freed;
	for_each_possible_cpu(cpu) {
		ashlar_cpu_revoke(per_cpu_ptr(&ashlar_cpu, cpu));
		destroy_if_idle(cpu, &freed);
	}
	return freed + ashlar_shrink_all();
}

size_t ashlar_reclaim_idle(void)
{
	size_t freed = ashlar_heap_drain();
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		destroy_if_idle(cpu, &freed);
		ashlar_cpu_revoke(per_cpu_ptr(&ashlar_cpu, cpu));
	}
	return freed + ashlar_shrink_sparse(LONG_MAX);
}

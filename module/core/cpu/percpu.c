// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Takes a heap away from its CPU, at no cost to the fast paths. That has two
 * steps.
 *
 * Revoking points the CPU at the empty heap. Its next call then takes a slow
 * path, which attaches its heap again.
 *
 * Seizing takes a heap that is still revoked. A call that read the pointer
 * before it changed may be using the heap even now, so the CPU must first be
 * seen outside its local lock.
 *
 * Nobody waits: a CPU that is busy simply keeps its heap.
 */
#include <linux/spinlock.h>

#include "percpu.h"

const struct heap ashlar_empty_heap = {
	.bins = { [0 ... NR_CLASSES - 1] = EMPTY_BIN },
};

DEFINE_PER_CPU(struct ashlar_cpu, ashlar_cpu) = {
	.lock = INIT_LOCAL_LOCK(lock),
	.heap = NO_HEAP,
};

static DEFINE_SPINLOCK(revoke_lock);

struct heap *ashlar_cpu_attach(struct ashlar_cpu *state, struct heap *spare)
{
	unsigned long flags;
	struct heap *heap;

	spin_lock_irqsave(&revoke_lock, flags);
	heap = state->revoked ?: spare;
	if (heap) {
		WRITE_ONCE(state->revoked, NULL);
		WRITE_ONCE(state->heap, heap);
	}
	spin_unlock_irqrestore(&revoke_lock, flags);
	return heap;
}

bool ashlar_cpu_revoke(struct ashlar_cpu *state, const void *sweep)
{
	unsigned long flags;
	bool any;

	spin_lock_irqsave(&revoke_lock, flags);
	if (state->heap != NO_HEAP) {
		WRITE_ONCE(state->revoked, state->heap);
		WRITE_ONCE(state->heap, NO_HEAP);
	}
	state->sweep = sweep;
	any = state->revoked;
	spin_unlock_irqrestore(&revoke_lock, flags);
	return any;
}

struct heap *ashlar_cpu_seize(unsigned int cpu, const void *sweep, bool dead)
{
	struct ashlar_cpu *state = per_cpu_ptr(&ashlar_cpu, cpu);
	unsigned long flags;
	struct heap *heap;

	if (!READ_ONCE(state->revoked) || (!dead && !ashlar_home_sync_cpu(cpu)))
		return NULL;

	/* If another sweep has revoked the heap since, our fence came too early. */
	spin_lock_irqsave(&revoke_lock, flags);
	heap = dead || state->sweep == sweep ? state->revoked : NULL;
	if (heap)
		WRITE_ONCE(state->revoked, NULL);
	spin_unlock_irqrestore(&revoke_lock, flags);
	return heap;
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The per-CPU state, and the heap that it points to. percpu.c has the protocol
 * for taking a heap away.
 */
#ifndef ASHLAR_CORE_PERCPU_H
#define ASHLAR_CORE_PERCPU_H

#include <linux/build_bug.h>
#include <linux/local_lock.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

#include "bin.h"
#include "run_cache.h"

#define MAX_CACHES 4096
#define BINS_PER_PAGE 64

struct large_count {
	long blocks;
	long bytes;
};

/* A stock is what a CPU makes slabs and large blocks from. See stock.c. */
struct stock {
	struct run_cache slab_pages;
	struct run_cache block_pages;
	struct descriptors descriptors;
	/*
	 * This counts the large blocks that the CPU has made, less those that
	 * it has freed.
	 */
	struct large_count large;
	/*
	 * The CPU's slabs and blocks have grown by this much since its last
	 * step of reclaim.
	 */
	long growth;
};

/* A window is what is left of one sampling interval. See sample/sample.h. */
struct sample_window {
	/*
	 * This many bytes come before the sampled byte; or, after it, before
	 * the end.
	 */
	u32 clear;
	/* This many bytes are left from the sampled byte on. */
	u32 rest;
};

struct heap {
	struct bin bins[NR_CLASSES];
	struct stock stock;
	struct sample_window window;
	u16 nr_bin_pages;
	/* The CPU is NO_CPU while the heap is parked. */
	unsigned int cpu;
	struct list_head list;
	/*
	 * The bins of caches are in pages that are allocated at first use.
	 * These pointers come last, so that a program with no cache touches
	 * only one page of its heap.
	 */
	struct bin *cache_bins[MAX_CACHES / BINS_PER_PAGE];
};

#define NO_CPU UINT_MAX

static_assert(sizeof(struct bin) == BIN_SIZE);

struct ashlar_cpu {
	local_lock_t lock;
	struct heap *heap;
	/*
	 * While the heap is revoked it is kept here, with the sweep that
	 * revoked it last.
	 */
	struct heap *revoked;
	const void *sweep;
};

/*
 * The empty heap's bins have no object and no room, so every fast path fails on
 * it. The fast paths thus need no test for a CPU that has no heap.
 */
extern const struct heap ashlar_empty_heap;
#define NO_HEAP ((struct heap *)&ashlar_empty_heap)

DECLARE_PER_CPU(struct ashlar_cpu, ashlar_cpu);

/*
 * Returns this CPU's heap. Call this once under each hold of the local lock,
 * since the heap may be revoked at any time.
 */
static __always_inline struct heap *this_heap(void)
{
	return this_cpu_read(ashlar_cpu.heap);
}

/* Takes the local lock for a slow path, and returns this CPU's heap or NO_HEAP. */
static __always_inline struct heap *this_heap_lock(unsigned long *flags)
{
	local_lock_irqsave(&ashlar_cpu.lock, *flags);
	/*
	 * The raised count tells ashlar_home_reentered() that this is a slow
	 * path.
	 */
	preempt_disable();
	return this_heap();
}

static __always_inline void this_heap_unlock(unsigned long flags)
{
	preempt_enable();
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}

/*
 * Gives a CPU that has NO_HEAP its revoked heap, or else @spare. Returns that
 * heap.
 */
struct heap *ashlar_cpu_attach(struct ashlar_cpu *state, struct heap *spare);

/*
 * Revokes a CPU's heap, so that only @sweep may seize it. A sweep is named by
 * any address that no other sweep uses at the same time. Returns whether the
 * CPU has a heap.
 */
bool ashlar_cpu_revoke(struct ashlar_cpu *state, const void *sweep);

/*
 * Makes the heap that @sweep has revoked the caller's, or returns NULL. A fence
 * must have followed the revocation, unless the CPU is @dead.
 */
struct heap *ashlar_cpu_seize(unsigned int cpu, const void *sweep, bool dead);

#endif /* ASHLAR_CORE_PERCPU_H */

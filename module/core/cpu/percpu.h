/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which heap a CPU has. percpu.c has the protocol for taking it away. */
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

/* What a CPU makes slabs and large blocks from. See stock.c. */
struct stock {
	struct run_cache slab_pages;
	struct run_cache block_pages;
	struct descriptors descriptors;
	/* The large blocks that it has made, less those that it has freed. */
	struct large_count large;
	/* How far its slabs and blocks have grown since its last step of reclaim. */
	long growth;
};

/* What is left of an interval of bytes. See sample/sample.h. */
struct sample_window {
	/* Up to its sampled byte; or to its end, once that byte has passed. */
	u32 clear;
	/* From that byte on. */
	u32 rest;
};

struct heap {
	struct bin bins[NR_CLASSES];
	struct stock stock;
	struct sample_window window;
	u16 nr_bin_pages;
	/* NO_CPU while it is parked. */
	unsigned int cpu;
	struct list_head list;
	/*
	 * The caches' bins, in blocks that are allocated on first use. These come
	 * last, so that a program with no cache touches one page of its heap.
	 */
	struct bin *cache_bins[MAX_CACHES / BINS_PER_PAGE];
};

#define NO_CPU UINT_MAX

static_assert(sizeof(struct bin) == BIN_SIZE);

struct ashlar_cpu {
	local_lock_t lock;
	struct heap *heap;
	/* Its heap, while ->heap is NO_HEAP, and the sweep that revoked it last. */
	struct heap *revoked;
	const void *sweep;
};

/* A constant heap, whose bins have no object and no room. */
extern const struct heap ashlar_empty_heap;
#define NO_HEAP ((struct heap *)&ashlar_empty_heap)

DECLARE_PER_CPU(struct ashlar_cpu, ashlar_cpu);

/* Read it once in each section of the local lock: it may be revoked any time. */
static __always_inline struct heap *this_heap(void)
{
	return this_cpu_read(ashlar_cpu.heap);
}

/* Starts a slow path's section of the local lock. The heap may be NO_HEAP. */
static __always_inline struct heap *this_heap_lock(unsigned long *flags)
{
	local_lock_irqsave(&ashlar_cpu.lock, *flags);
	/* Marks the section as a slow path, for ashlar_home_reentered(). */
	preempt_disable();
	return this_heap();
}

static __always_inline void this_heap_unlock(unsigned long flags)
{
	preempt_enable();
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}

/* For a CPU with NO_HEAP: gives it its revoked heap, or else @spare, or NULL. */
struct heap *ashlar_cpu_attach(struct ashlar_cpu *state, struct heap *spare);

/*
 * Revokes a CPU's heap, for @sweep alone to seize. That is any address that no
 * other sweep uses at the same time. Returns whether the CPU has a heap.
 */
bool ashlar_cpu_revoke(struct ashlar_cpu *state, const void *sweep);

/*
 * Makes the heap that @sweep has revoked the caller's, or returns NULL. A fence
 * must have followed the revocation, unless the CPU is @dead.
 */
struct heap *ashlar_cpu_seize(unsigned int cpu, const void *sweep, bool dead);

#endif /* ASHLAR_CORE_PERCPU_H */

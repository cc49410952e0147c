/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which heap a CPU has. percpu.c has the protocol for taking it away. */
#ifndef ASHLAR_CORE_PERCPU_H
#define ASHLAR_CORE_PERCPU_H

#include <linux/build_bug.h>
#include <linux/local_lock.h>
#include <linux/percpu.h>

#include "bin.h"

#define MAX_CACHES 4096
#define BINS_PER_BLOCK 64

struct large_count {
	long blocks;
	long bytes;
};

/* The buffers that a loop may hold at once. */
#define NR_SCRATCH 4

/* Free page runs, for a loop's buffers. See alloc/scratch.c. */
struct scratch {
	/* Each buffer may leave a rest, or its descriptor as an empty piece. */
	struct ashlar_slab *pieces[2 * NR_SCRATCH];
	/* Runs taken from here less those kept, which no shared counter has. */
	struct large_count balance;
	/* The pages of the loop's largest buffer: so far, and at its last request. */
	u16 largest;
	u16 wanted;
	/* Of the last request. */
	u16 last_pages;
	u16 serial;
	/* The requests to go until the next cut, and how many it started at. */
	u16 wait;
	u16 backoff;
	/* A bit for each of the last requests whose cut has yet to come back. */
	u8 cuts_out;
	/* Buffers that were freed since the last request. */
	u8 frees;
	u8 count;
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
	/* The caches' bins, in blocks that are allocated on first use. */
	struct bin *cache_bins[MAX_CACHES / BINS_PER_BLOCK];
	struct scratch scratch;
	struct sample_window window;
	u16 nr_blocks;
	/* NO_CPU while it is parked. */
	unsigned int cpu;
	struct list_head list;
};

#define NO_CPU UINT_MAX

static_assert(sizeof(struct bin) == BIN_SIZE);

struct ashlar_cpu {
	local_lock_t lock;
	struct heap *heap;
	/* Its heap, while ->heap is NO_HEAP, and how often it has been put here. */
	struct heap *revoked;
	unsigned long revocations;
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

/* For a CPU with NO_HEAP: gives it its revoked heap, or else @spare, or NULL. */
struct heap *ashlar_cpu_attach(struct ashlar_cpu *state, struct heap *spare);

/* Returns 0 if there was no heap to revoke, or else how often there has been. */
unsigned long ashlar_cpu_revoke(struct ashlar_cpu *state);

/*
 * Makes the revoked heap of @cpu the caller's, or returns NULL. Needs process
 * context, unless the CPU is @dead.
 */
struct heap *ashlar_cpu_seize(unsigned int cpu, bool dead);

#endif /* ASHLAR_CORE_PERCPU_H */

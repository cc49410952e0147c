/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The lists of free runs. There are two zones, each with segments of its own.
 * The huge zone is advised to have huge pages, and the base zone gets no
 * advice. Everything here needs zones.lock, which is never held across a system
 * call.
 */
#ifndef ASHLAR_KERNEL_MM_RUNS_H
#define ASHLAR_KERNEL_MM_RUNS_H

#include <linux/cache.h>
#include <linux/spinlock.h>

#include "segment.h"

/* A run is dirty if any of its pages is, or else lazy if any is. */
enum run_state {
	RUN_DIRTY,
	RUN_LAZY,
	RUN_CLEAN,
	NR_RUN_STATES
};

/* Runs are listed by length, with four lists for each doubling. */
#define NR_LENGTHS (4 * (SEGMENT_SHIFT - PAGE_SHIFT - 1))

struct zone {
	/*
	 * These have a bit for each list that is not empty, and may be read
	 * with no lock.
	 */
	unsigned long nonempty[NR_RUN_STATES];
	/*
	 * The segments that are most likely to have unmapped pageblocks come
	 * first.
	 */
	struct hlist_head segments;
	/*
	 * This counts how often the zone has grown. Writing it needs
	 * growth_lock too.
	 */
	unsigned long growths;
	struct hlist_head runs[NR_RUN_STATES][NR_LENGTHS];
};

/* The counts here are of pages, and may be read with no lock. */
struct zones {
	spinlock_t lock;
	size_t used;
	/* These count the free pages that have PAGE_WRITTEN and PAGE_DIRTY. */
	size_t written;
	size_t dirty;
	struct zone huge ____cacheline_aligned;
	struct zone base;
};

extern struct zones zones;

/* Returns the best fit for @pages among the runs in @state, or NULL. */
struct run *run_find(struct zone *zone, enum run_state state,
		     unsigned int pages);

/* Tells whether a dirty or lazy run may have @pages. This hint needs no lock. */
bool written_run_may_fit(const struct zone *zone, unsigned int pages);

/* Walks the runs in @state from the longest down, starting with a NULL @run. */
struct run *run_next(struct zone *zone, enum run_state state, struct run *run);

/* Returns the run that starts at @page, which follows a used page; or NULL. */
struct run *run_from(struct segment *segment, unsigned int page);

/* Marks some pages of @run as used. They keep their other flags. */
void run_take(struct run *run, unsigned int first, unsigned int pages);

/* Marks used pages as free, in whatever state their other flags say. */
struct run *run_give(struct segment *segment, unsigned int first,
		     unsigned int pages);

/*
 * Marks used pages as free: dirty if they have been @written to, and clean
 * otherwise.
 */
struct run *run_give_as(struct segment *segment, unsigned int first,
			unsigned int pages, bool written);

#endif /* ASHLAR_KERNEL_MM_RUNS_H */

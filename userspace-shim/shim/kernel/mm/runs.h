/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The lists of free runs. There are two zones, each with segments of its own:
 * the huge zone is backed by huge pages, and the base zone as the system likes.
 * Everything here needs zones.lock, which is never held across a system call.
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
	/* A bit for each list that has a run. These may be read with no lock. */
	unsigned long nonempty[NR_RUN_STATES];
	/* Those that are most likely to have unmapped pageblocks come first. */
	struct hlist_head segments;
	/* How often it has grown. Writing needs the lock of growth too. */
	unsigned long growths;
	struct hlist_head runs[NR_RUN_STATES][NR_LENGTHS];
};

/* The counts are of pages, and may be read with no lock. */
struct zones {
	spinlock_t lock;
	size_t used;
	/* The free pages that have each flag. */
	size_t written;
	size_t dirty;
	struct zone huge ____cacheline_aligned;
	struct zone base;
};

extern struct zones zones;

/* The best fit for @pages among the runs in @state, or NULL. */
struct run *run_find(struct zone *zone, enum run_state state,
		     unsigned int pages);

/* Whether a dirty or lazy run may have @pages. This hint needs no lock. */
bool written_run_may_fit(const struct zone *zone, unsigned int pages);

/* Walks the runs in @state from the longest down, starting with a NULL @run. */
struct run *run_next(struct zone *zone, enum run_state state, struct run *run);

/* The run that starts at @page, which follows a used page; or NULL. */
struct run *run_from(struct segment *segment, unsigned int page);

/* Marks some pages of @run as used. They keep their other flags. */
void run_take(struct run *run, unsigned int first, unsigned int pages);

/* Marks used pages as free, in whatever state their other flags say. */
struct run *run_give(struct segment *segment, unsigned int first,
		     unsigned int pages);

/* The same for pages that have been @written to, or else are zero. */
struct run *run_give_as(struct segment *segment, unsigned int first,
			unsigned int pages, bool written);

#endif /* ASHLAR_KERNEL_MM_RUNS_H */

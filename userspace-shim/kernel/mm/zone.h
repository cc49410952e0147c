/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The page allocator's state. Everything here needs zone.lock. */
#ifndef ASHLAR_KERNEL_MM_ZONE_H
#define ASHLAR_KERNEL_MM_ZONE_H

#include <linux/spinlock.h>

#include "segment.h"

/* Runs are listed by length: exactly up to 16 pages, then four a doubling. */
#define NR_LENGTHS 56

struct run_lists {
	unsigned long nonempty;
	struct hlist_head by_length[NR_LENGTHS];
};

struct zone {
	spinlock_t lock;
	struct list_head segments;
	/* Pages handed out, and free pages that are dirty. */
	size_t used;
	size_t dirty;
	/* Runs with no dirty page, and the others. */
	struct run_lists clean_runs;
	struct run_lists dirty_runs;
};

extern struct zone zone;

/* runs.c */
unsigned int length_index(unsigned int pages);
void run_add(struct segment *segment, unsigned int first, unsigned int pages,
	     unsigned int dirty);
void run_remove(struct run *run);
struct run *run_find(unsigned int pages);

/* reclaim.c */
void reclaim_after_alloc(unsigned int pages, unsigned int fresh_pages);
void reclaim_after_free(struct run *run, unsigned int pages);
bool reclaim_segments(void);

#endif /* ASHLAR_KERNEL_MM_ZONE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The free runs of all segments, which make up the zone. Needs zone.lock. */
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
	/* Those that are most likely to have room to grow come first. */
	struct list_head segments;
	/* Pages handed out, and free pages that are dirty. */
	size_t used;
	size_t dirty;
	/* Bytes held outside it, in mappings of their own. Needs no lock. */
	atomic_long_t elsewhere;
	/* Clean ends of segments are wanted again soon, and their headers too. */
	bool stay_mapped;
	/* Runs with no dirty page, and the others. */
	struct run_lists clean_runs;
	struct run_lists dirty_runs;
};

extern struct zone zone;

/* The bytes that are handed out, here and elsewhere. Needs no lock. */
static inline size_t zone_held(void)
{
	return READ_ONCE(zone.used) * PAGE_SIZE +
	       atomic_long_read(&zone.elsewhere);
}

/* How many entries of a list a search looks at, to stay short under the lock. */
#define MAX_LOOK 16

/* The best fit among dirty runs, the latest freed first; else among all. */
struct run *run_find(unsigned int pages);
/* One of the longest, or NULL. */
struct run *run_longest(struct run_lists *lists);
/* Whether a dirty run is about that long. It needs no lock, and is a hint. */
bool run_dirty_fits(unsigned int pages);

/* The run that starts at @page, which follows a used one; or NULL. */
struct run *run_from(struct segment *segment, unsigned int page);
/* The run that ends just before @page, which is used or the end; or NULL. */
struct run *run_up_to(struct segment *segment, unsigned int page);

/* Marks some pages of @run as used, and returns which of them are dirty. */
struct page_census run_take(struct run *run, unsigned int first,
			    unsigned int pages);
/* Marks used pages as free, and returns the run that they have joined. */
struct run *run_give(struct segment *segment, unsigned int first,
		     unsigned int pages, bool dirty);

#endif /* ASHLAR_KERNEL_MM_ZONE_H */

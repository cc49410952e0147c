// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The lists of free runs. */
#include "zone.h"

/* How far to look in a list whose runs may or may not be long enough. */
#define MAX_LOOK 16

struct zone zone = {
	.lock = __SPIN_LOCK_UNLOCKED(zone.lock),
	.segments = { &zone.segments, &zone.segments },
};

unsigned int length_index(unsigned int pages)
{
	unsigned int shift;

	if (pages < 16)
		return pages;
	shift = __fls(pages) - 2;
	return 4 + 4 * shift + (pages >> shift);
}

static struct run_lists *lists_of(const struct run *run)
{
	return run->dirty ? &zone.dirty_runs : &zone.clean_runs;
}

/* The caller has joined the pages with their free neighbours. */
void run_add(struct segment *segment, unsigned int first, unsigned int pages,
	     unsigned int dirty)
{
	struct run *run = run_slot(segment, first);
	unsigned int index = length_index(pages);

	run->first = first;
	run->pages = pages;
	run->dirty = dirty;
	/* Nothing follows the last run, so spare its header page a fault. */
	if (first + pages < segment->nr_pages)
		run_slot(segment, first + pages - 1)->first = first;

	hlist_add_head(&run->node, &lists_of(run)->by_length[index]);
	lists_of(run)->nonempty |= BIT(index);
	zone.dirty += dirty;
}

void run_remove(struct run *run)
{
	unsigned int index = length_index(run->pages);

	hlist_del(&run->node);
	if (hlist_empty(&lists_of(run)->by_length[index]))
		lists_of(run)->nonempty &= ~BIT(index);
	zone.dirty -= run->dirty;
}

static struct run *find_in(struct run_lists *lists, unsigned int pages)
{
	unsigned int index = length_index(pages), looked = 0;
	unsigned long longer = lists->nonempty & ~1UL << index;
	struct run *run;

	hlist_for_each_entry(run, &lists->by_length[index], node) {
		if (run->pages >= pages)
			return run;
		if (++looked == MAX_LOOK)
			break;
	}
	if (!longer)
		return NULL;
	return container_of(lists->by_length[__ffs(longer)].first, struct run,
			    node);
}

/* The best fit among resident runs, the latest freed first; else among all. */
struct run *run_find(unsigned int pages)
{
	return find_in(&zone.dirty_runs, pages) ?:
		       find_in(&zone.clean_runs, pages);
}

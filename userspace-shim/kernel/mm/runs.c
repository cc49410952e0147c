// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "runs.h"

struct zone zone = {
	.lock = __SPIN_LOCK_UNLOCKED(zone.lock),
	.segments = { &zone.segments, &zone.segments },
};

static unsigned int length_index(unsigned int pages)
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
static struct run *run_add(struct segment *segment, unsigned int first,
			   unsigned int pages, unsigned int dirty)
{
	unsigned int index = length_index(pages);
	struct run *run = &segment->frontier;

	if (first + pages < segment->nr_pages) {
		run = run_slot(segment, first);
		run_slot(segment, first + pages - 1)->first = first;
	}
	run->first = first;
	run->pages = pages;
	run->dirty = dirty;

	hlist_add_head(&run->node, &lists_of(run)->by_length[index]);
	WRITE_ONCE(lists_of(run)->nonempty,
		   lists_of(run)->nonempty | BIT(index));
	WRITE_ONCE(zone.dirty, zone.dirty + dirty);
	return run;
}

static void run_remove(struct run *run)
{
	unsigned int index = length_index(run->pages);

	hlist_del(&run->node);
	if (hlist_empty(&lists_of(run)->by_length[index]))
		WRITE_ONCE(lists_of(run)->nonempty,
			   lists_of(run)->nonempty & ~BIT(index));
	WRITE_ONCE(zone.dirty, zone.dirty - run->dirty);
	run->pages = 0;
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

struct run *run_find(unsigned int pages)
{
	return find_in(&zone.dirty_runs, pages) ?:
		       find_in(&zone.clean_runs, pages);
}

struct run *run_longest(struct run_lists *lists)
{
	if (!lists->nonempty)
		return NULL;
	return container_of(lists->by_length[__fls(lists->nonempty)].first,
			    struct run, node);
}

bool run_dirty_fits(unsigned int pages)
{
	return READ_ONCE(zone.dirty_runs.nonempty) >> length_index(pages);
}

struct run *run_from(struct segment *segment, unsigned int page)
{
	if (page == segment->nr_pages || page_is(segment, page, PAGE_USED))
		return NULL;
	if (segment->frontier.pages && segment->frontier.first == page)
		return &segment->frontier;
	return run_slot(segment, page);
}

struct run *run_up_to(struct segment *segment, unsigned int page)
{
	struct run *frontier = &segment->frontier;

	if (page_is(segment, page - 1, PAGE_USED))
		return NULL;
	if (frontier->pages && frontier->first + frontier->pages == page)
		return frontier;
	return run_slot(segment, run_slot(segment, page - 1)->first);
}

struct page_census run_take(struct run *run, unsigned int first,
			    unsigned int pages)
{
	struct segment *segment = segment_of(run);
	struct page_census dirty =
		pages_survey(segment, first, pages, PAGE_DIRTY);
	unsigned int lead = first - run->first,
		     rest = run->pages - lead - pages;
	unsigned int before =
		pages_survey(segment, run->first, lead, PAGE_DIRTY).count;

	run_remove(run);
	if (rest)
		run_add(segment, first + pages, rest,
			run->dirty - before - dirty.count);
	if (lead)
		run_add(segment, first - lead, lead, before);
	pages_set(segment, first, pages, PAGE_USED, true);
	return dirty;
}

struct run *run_give(struct segment *segment, unsigned int first,
		     unsigned int pages, bool dirty)
{
	struct run *before = run_up_to(segment, first);
	struct run *after = run_from(segment, first + pages);
	unsigned int nr_dirty = dirty ? pages : 0;

	pages_set(segment, first, pages, PAGE_USED, false);
	pages_set(segment, first, pages, PAGE_DIRTY, dirty);
	if (before) {
		first = before->first;
		pages += before->pages;
		nr_dirty += before->dirty;
		run_remove(before);
	}
	if (after) {
		pages += after->pages;
		nr_dirty += after->dirty;
		run_remove(after);
	}
	return run_add(segment, first, pages, nr_dirty);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Picks free pages, and gives them back to the kernel or makes them lazy. Whole
 * pageblocks go first, since giving back a part of a huge page splits it. Then
 * come the longest runs, which take the fewest system calls. While the lock is
 * dropped for a system call, the pages are off the lists, as if they were in
 * use.
 */
#include <linux/string.h>

#include "../os/decommit.h"
#include "../os/os.h"
#include "checker.h"
#include "mapping.h"
#include "purge.h"

/*
 * A victim is whole pageblocks of a run, or else pages that lie within one
 * pageblock.
 */
struct victim {
	struct run *run;
	unsigned int first;
	unsigned int pages;
};

/*
 * Picks whole pageblocks of @run that have pages with @flag. Runs are used from
 * their start, so the victim comes from the end.
 */
static bool pick_whole(struct run *run, enum page_flag flag, size_t wanted,
		       struct victim *victim)
{
	unsigned int first = ALIGN((u32)run->first, PAGEBLOCK_PAGES);
	unsigned int end = ALIGN_DOWN(run->first + run->pages, PAGEBLOCK_PAGES);
	struct census found = { 0 };

	if (first < end)
		found = pages_survey(segment_of(run), first, end - first, flag);
	if (!found.count)
		return false;
	first = ALIGN_DOWN(found.first, PAGEBLOCK_PAGES);
	end = ALIGN(found.end, PAGEBLOCK_PAGES);
	victim->run = run;
	victim->pages =
		min_t(size_t, end - first, ALIGN(wanted, PAGEBLOCK_PAGES));
	victim->first = end - victim->pages;
	return true;
}

static bool find_whole(struct zone *zone, enum run_state state,
		       enum page_flag flag, size_t wanted,
		       struct victim *victim)
{
	struct run *run = NULL;

	for (int looked = 0; looked < MAX_LOOK; looked++) {
		run = run_next(zone, state, run);
		if (!run || run->pages < PAGEBLOCK_PAGES)
			break;
		if (pick_whole(run, flag, wanted, victim))
			return true;
	}
	return false;
}

/*
 * Picks the pages with @flag in the last pageblock that has any, of the longest
 * run.
 */
static bool find_part(enum run_state state, enum page_flag flag,
		      struct victim *victim)
{
	struct run *huge = run_next(&zones.huge, state, NULL);
	struct run *run = run_next(&zones.base, state, NULL);
	unsigned int step, first;
	struct census found;

	if (!run || (huge && huge->pages > run->pages))
		run = huge;
	if (!run)
		return false;
	found = pages_survey(segment_of(run), run->first, run->pages, flag);
	/* Where system pages are larger, only whole ones can go. */
	step = os_page_size() / PAGE_SIZE;
	first = max(ALIGN_DOWN(found.first, step),
		    ALIGN_DOWN(found.end - 1, PAGEBLOCK_PAGES));
	victim->run = run;
	victim->first = max_t(u32, first, run->first);
	victim->pages =
		min_t(u32, ALIGN(found.end, step), run->first + run->pages) -
		victim->first;
	return true;
}

/* Takes a victim out of its run, and returns how many of its pages have @flag. */
static size_t take_victim(enum page_flag flag, size_t wanted, bool whole_only,
			  struct victim *victim)
{
	int laziest = flag == PAGE_DIRTY ? RUN_DIRTY : RUN_LAZY;
	bool found = false;

	for (int state = laziest; !found && state >= RUN_DIRTY; state--)
		found = find_whole(&zones.base, state, flag, wanted, victim) ||
			find_whole(&zones.huge, state, flag, wanted, victim);
	for (int state = laziest; !found && !whole_only && state >= RUN_DIRTY;
	     state--)
		found = find_part(state, flag, victim);
	if (!found)
		return 0;
	run_take(victim->run, victim->first, victim->pages);
	return pages_survey(segment_of(victim->run), victim->first,
			    victim->pages, flag)
		.count;
}

/*
 * Tests that discarding a page zeroes it. Some emulators accept the call and do
 * nothing, and calloc() must not trust those.
 */
static bool discard_works(void)
{
	static atomic_t proven;
	char *page;

	if (atomic_read(&proven))
		return true;
	page = os_map(NULL, os_page_size());
	if (!page)
		return false;
	WRITE_ONCE(*page, 1);
	if (!os_discard(page, os_page_size()) && !READ_ONCE(*page))
		atomic_set(&proven, true);
	os_unmap(page, os_page_size());
	return atomic_read(&proven);
}

void pages_clear(void *start, size_t size)
{
	void *whole = start, *end = start + size;

	size = whole_pages(&whole, size);
	if (!size || !discard_works() || os_discard(whole, size)) {
		whole = start;
		size = 0;
	}
	memset(start, 0, whole - start);
	memset(whole + size, 0, end - whole - size);
}

/*
 * Drops the lock, and makes the victim lazy. That splits a huge page that it is
 * only a part of, which a discard alone would leave held whole. The advice for
 * such a pageblock goes, or the kernel would in time make it a huge page again.
 */
static void unlock_and_advise(const struct victim *victim, bool keep_advice)
{
	struct segment *segment = segment_of(victim->run);
	unsigned long huge = segment->huge &
			     pageblocks_of(victim->first, victim->pages);
	void *start = page_start(segment, victim->first);
	size_t size = victim->pages * PAGE_SIZE;

	if (keep_advice)
		huge = 0;
	segment->huge &= ~huge;
	segment->unopened &= ~huge;
	spin_unlock(&zones.lock);
	if (huge)
		os_advise_huge(PTR_ALIGN_DOWN(start, PAGEBLOCK_SIZE),
			       ALIGN(size, PAGEBLOCK_SIZE), false);
	size = whole_pages(&start, size);
	/* A system that has no lazy pages gets them back outright. */
	if (size && os_discard_lazily(start, size))
		os_discard(start, size);
}

size_t mark_some_lazy(size_t wanted)
{
	struct victim victim;
	size_t count = take_victim(PAGE_DIRTY, wanted, false, &victim);
	struct segment *segment;

	if (!count)
		return 0;
	segment = segment_of(victim.run);
	unlock_and_advise(&victim, victim.pages >= PAGEBLOCK_PAGES);
	spin_lock(&zones.lock);
	pages_set(segment, victim.first, victim.pages, PAGE_DIRTY, false);
	run_give(segment, victim.first, victim.pages);
	return count;
}

/* Makes a victim clean, and leaves it mapped. */
static void purge_in_place(const struct victim *victim)
{
	struct segment *segment = segment_of(victim->run);
	void *start = page_start(segment, victim->first);
	size_t size = victim->pages * PAGE_SIZE;

	unlock_and_advise(victim, false);
	checker_allow(start, size);
	pages_clear(start, size);
	checker_forbid(start, size);
	spin_lock(&zones.lock);
	run_give_as(segment, victim->first, victim->pages, false);
}

static size_t purge(size_t wanted, bool whole_only)
{
	struct victim victim;
	size_t count = take_victim(PAGE_WRITTEN, wanted, whole_only, &victim);
	struct segment *segment;

	if (!count)
		return 0;
	segment = segment_of(victim.run);
	if (victim.pages < PAGEBLOCK_PAGES ||
	    !pageblocks_unmap(segment, victim.first, victim.pages))
		purge_in_place(&victim);
	segment_release(segment);
	return count;
}

size_t purge_some(size_t wanted)
{
	return purge(wanted, false);
}

size_t unmap_some(size_t wanted)
{
	return purge(wanted, true);
}

/*
 * Marks all runs in @state as dirty. The walk never meets a run twice, since
 * one that is listed anew goes to the front of its list or to another state.
 */
static void soil_runs(struct zone *zone, enum run_state state)
{
	struct run *next = run_next(zone, state, NULL), *run;

	while ((run = next)) {
		unsigned int first = run->first, pages = run->pages;

		next = run_next(zone, state, run);
		run_take(run, first, pages);
		run_give_as(segment_of(run), first, pages, true);
	}
}

void purge_prepare_all(void)
{
	for (int state = RUN_DIRTY; state < NR_RUN_STATES; state++) {
		soil_runs(&zones.huge, state);
		soil_runs(&zones.base, state);
	}
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The page allocator: runs of any length from segments. A run that is freed is
 * joined with its free neighbours. All threads share it, and so one frontier.
 * Its lock is never held across a system call or a touch of the pages.
 */
#include "backing.h"
#include "checker.h"
#include "clear.h"
#include "growers.h"
#include "page_alloc.h"
#include "purge.h"
#include "reclaim.h"
#include "resize.h"
#include "sparse.h"

/* How far into @run to start, so as to use resident pages before fresh ones. */
static unsigned int clean_lead(const struct run *run, unsigned int pages)
{
	struct segment *segment = segment_of(run);
	struct page_census dirty;

	/* A large request would leave two runs too short for its like. */
	if (!run->dirty || pages > BLOCK_PAGES ||
	    page_is(segment, run->first, PAGE_DIRTY))
		return 0;
	dirty = pages_survey(segment, run->first, run->pages, PAGE_DIRTY);
	return min(dirty.first - run->first, run->pages - pages);
}

/* Takes @pages of @run after @lead clean ones, and drops the zone's lock. */
static void *take_and_unlock(struct run *run, unsigned int lead,
			     unsigned int pages, gfp_t gfp)
{
	struct segment *segment = segment_of(run);
	unsigned int first = run->first + lead;
	struct page_census dirty = run_take(run, first, pages);
	unsigned long open = blocks_of(first, pages) & ~segment->chosen;

	segment->chosen |= open;
	WRITE_ONCE(zone.used, zone.used + pages);
	if (gfp & ASHLAR_HOME_GROWS)
		grower_note(page_start(segment, first + pages));
	reclaim_after_alloc(pages - dirty.count);
	spin_unlock(&zone.lock);

	checker_allow(page_start(segment, first), pages * PAGE_SIZE);
	if (dirty.count < pages)
		backing_choose(segment, first, pages, open, zone_held());
	sparse_note_alloc(pages * PAGE_SIZE, (pages - dirty.count) * PAGE_SIZE);
	if (gfp & __GFP_ZERO)
		clear_dirty(segment, dirty, pages * PAGE_SIZE);
	return page_start(segment, first);
}

void *alloc_pages_exact(size_t size, gfp_t gfp)
{
	unsigned int pages = DIV_ROUND_UP(size, PAGE_SIZE), lead = 0;
	struct run *run;

	might_sleep_if(gfpflags_allow_blocking(gfp));
	if (!size || size > PAGE_SIZE << MAX_PAGE_ORDER)
		return NULL;
	spin_lock(&zone.lock);
	run = gfp & ASHLAR_HOME_GROWS ? grower_find(pages, &lead) : NULL;
	if (run)
		return take_and_unlock(run, lead ?: clean_lead(run, pages),
				       pages, gfp);
	run = run_find(pages) ?: zone_extend(pages);
	if (!run && purge_address_space())
		run = run_find(pages) ?: zone_extend(pages);
	if (run)
		return take_and_unlock(run, clean_lead(run, pages), pages, gfp);
	spin_unlock(&zone.lock);
	return NULL;
}

bool pages_extend(void *end, size_t size, gfp_t gfp)
{
	struct segment *segment = segment_of(end - 1);
	unsigned int first = page_index(end - 1) + 1, pages = size / PAGE_SIZE;
	struct run *run;

	if (size > SEGMENT_SIZE)
		return false;
	spin_lock(&zone.lock);
	run = run_from(segment, first);
	if (first + (run ? run->pages : 0) == segment->nr_pages)
		run = segment_extend(segment, pages);
	if (run && run->first == first && run->pages >= pages)
		return take_and_unlock(run, 0, pages, gfp | ASHLAR_HOME_GROWS);
	spin_unlock(&zone.lock);
	return false;
}

void free_pages_exact(void *start, size_t size)
{
	unsigned int pages = DIV_ROUND_UP(size, PAGE_SIZE);
	struct segment *segment = segment_of(start);

	clear_note_free(start, size);
	checker_forbid(start, pages * PAGE_SIZE);
	segment_touch_slots(segment, page_index(start), pages);
	spin_lock(&zone.lock);
	WRITE_ONCE(zone.used, zone.used - pages);
	reclaim_after_free(run_give(segment, page_index(start), pages, true),
			   pages);
	spin_unlock(&zone.lock);
}

bool pages_unmap_unused(void)
{
	bool any;

	spin_lock(&zone.lock);
	any = purge_address_space();
	spin_unlock(&zone.lock);
	return any;
}

void pages_footprint(size_t *dirty, size_t *huge)
{
	struct segment *segment;

	*huge = 0;
	spin_lock(&zone.lock);
	*dirty = zone.dirty * PAGE_SIZE;
	list_for_each_entry(segment, &zone.segments, list)
		*huge += hweight_long(atomic_long_read(&segment->huge)) *
			 HUGEPAGE_SIZE;
	spin_unlock(&zone.lock);
}

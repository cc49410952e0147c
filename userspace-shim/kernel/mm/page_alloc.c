// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The page allocator: runs of any length from segments. A run that is freed is
 * joined with its free neighbours. All threads share it, and so one frontier.
 */
#include <linux/string.h>

#include "checker.h"
#include "page_alloc.h"
#include "zone.h"

static struct run *zone_grow(unsigned int pages)
{
	struct segment *segment;

	segment = segment_create(pages, list_empty(&zone.segments));
	if (!segment && reclaim_segments())
		segment = segment_create(pages, list_empty(&zone.segments));
	if (!segment)
		return NULL;
	list_add(&segment->list, &zone.segments);
	run_add(segment, HEADER_PAGES, segment->nr_pages - HEADER_PAGES, 0);
	return run_slot(segment, HEADER_PAGES);
}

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
	struct page_census dirty;

	dirty = pages_survey(segment, first, pages, PAGE_DIRTY);
	run_remove(run);
	if (run->pages > lead + pages)
		run_add(segment, first + pages, run->pages - lead - pages,
			run->dirty - dirty.count);
	if (lead)
		run_add(segment, first - lead, lead, 0);
	pages_set(segment, first, pages, PAGE_USED, true);
	zone.used += pages;
	checker_allow(page_start(segment, first), pages * PAGE_SIZE);

	if (dirty.count < pages)
		segment_back(segment, first, pages);
	reclaim_after_alloc(pages, pages - dirty.count);
	spin_unlock(&zone.lock);

	if (gfp & __GFP_ZERO)
		memset(page_start(segment, dirty.first), 0,
		       (dirty.end - dirty.first) * PAGE_SIZE);
	return page_start(segment, first);
}

void *alloc_pages_exact(size_t size, gfp_t gfp)
{
	unsigned int pages = DIV_ROUND_UP(size, PAGE_SIZE);
	struct run *run;

	might_sleep_if(gfpflags_allow_blocking(gfp));
	if (!size || size > PAGE_SIZE << MAX_PAGE_ORDER)
		return NULL;
	spin_lock(&zone.lock);
	run = run_find(pages) ?: zone_grow(pages);
	if (run)
		return take_and_unlock(run, clean_lead(run, pages), pages, gfp);
	spin_unlock(&zone.lock);
	return NULL;
}

/* The run that starts at @page, which follows a used one; or NULL. */
static struct run *run_from(struct segment *segment, unsigned int page)
{
	if (page == segment->nr_pages || page_is(segment, page, PAGE_USED))
		return NULL;
	return run_slot(segment, page);
}

/* The run that ends just before @page, which is used; or NULL. */
static struct run *run_up_to(struct segment *segment, unsigned int page)
{
	if (page_is(segment, page - 1, PAGE_USED))
		return NULL;
	return run_slot(segment, run_slot(segment, page - 1)->first);
}

bool pages_extend(void *end, size_t size, gfp_t gfp)
{
	struct run *run;

	spin_lock(&zone.lock);
	run = run_from(segment_of(end - 1), page_index(end - 1) + 1);
	if (run && run->pages >= size / PAGE_SIZE)
		return take_and_unlock(run, 0, size / PAGE_SIZE, gfp);
	spin_unlock(&zone.lock);
	return false;
}

void free_pages_exact(void *start, size_t size)
{
	unsigned int freed = DIV_ROUND_UP(size, PAGE_SIZE);
	unsigned int pages = freed, dirty = freed;
	struct segment *segment = segment_of(start);
	unsigned int first = page_index(start);
	struct run *before, *after;

	checker_forbid(start, pages * PAGE_SIZE);
	spin_lock(&zone.lock);
	before = run_up_to(segment, first);
	after = run_from(segment, first + pages);
	pages_set(segment, first, pages, PAGE_USED, false);
	pages_set(segment, first, pages, PAGE_DIRTY, true);
	zone.used -= pages;

	if (before) {
		run_remove(before);
		first = before->first;
		pages += before->pages;
		dirty += before->dirty;
	}
	if (after) {
		run_remove(after);
		pages += after->pages;
		dirty += after->dirty;
	}
	run_add(segment, first, pages, dirty);
	reclaim_after_free(run_slot(segment, first), freed);
	spin_unlock(&zone.lock);
}

void pages_footprint(size_t *dirty, size_t *huge)
{
	struct segment *segment;

	*huge = 0;
	spin_lock(&zone.lock);
	*dirty = zone.dirty * PAGE_SIZE;
	list_for_each_entry(segment, &zone.segments, list)
		*huge += hweight_long(segment->huge) * HUGEPAGE_SIZE;
	spin_unlock(&zone.lock);
}

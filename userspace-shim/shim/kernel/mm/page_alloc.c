// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The page allocator. Dirty and lazy pages are reused first, for any purpose.
 * Clean pages come from the zone that suits the purpose: the huge zone for
 * slabs, and for large blocks as far as hugepage.c allows, and otherwise the
 * base zone.
 *
 * A thread that grows cuts its extents from the frontier, with no lock. The
 * frontier is the clean rest of the pageblock that was opened last. To open a
 * pageblock is to hand out its first pages, which is when its huge page is
 * priced.
 */
#include <linux/string.h>

#include "checker.h"
#include "decay.h"
#include "hugepage.h"
#include "mapping.h"
#include "page_alloc.h"
#include "purge.h"

/*
 * The frontier is its address plus its count of pages. Those pages count as
 * used.
 */
static unsigned long frontier ____cacheline_aligned;

static_assert(2 * PAGEBLOCK_PAGES < PAGE_SIZE);

/*
 * A grant is pages that were taken under the lock, and what is still to be done
 * for them.
 */
struct grant {
	void *start;
	unsigned int pages;
	struct census written;
	unsigned int dirty;
	/* The grant is the first to reach these pageblocks of the huge zone. */
	unsigned long unopened;
};

static struct grant grant_take(struct run *run, unsigned int pages)
{
	struct segment *segment = segment_of(run);
	unsigned int first = run->first;
	struct grant grant = {
		.start = page_start(segment, first),
		.pages = pages,
		.written = pages_survey(segment, first, pages, PAGE_WRITTEN),
		.dirty = pages_survey(segment, first, pages, PAGE_DIRTY).count,
		.unopened = segment->unopened & pageblocks_of(first, pages),
	};

	segment->unopened &= ~grant.unopened;
	run_take(run, first, pages);
	WRITE_ONCE(zones.used, zones.used + pages);
	decay_note_taken(pages - grant.dirty);
	return grant;
}

static size_t clean_bytes(const struct grant *grant)
{
	return (grant->pages - grant->written.count) * PAGE_SIZE;
}

/* Faults in the first of the new huge pages, to see what they cost. */
static void open_pageblocks(const struct grant *grant)
{
	struct segment *segment = segment_of(grant->start);
	unsigned int first = __ffs(grant->unopened) * PAGEBLOCK_PAGES;
	unsigned int end = (__fls(grant->unopened) + 1) * PAGEBLOCK_PAGES;
	void *start = page_start(segment, first);

	first += hugepages_open(start, (end - first) * PAGE_SIZE,
				max(start, grant->start)) /
		 PAGE_SIZE;
	if (first == end)
		return;
	spin_lock(&zones.lock);
	segment->huge &= ~pageblocks_of(first, end - first);
	spin_unlock(&zones.lock);
}

/* Does the work for @grant that needs system calls, once the lock is dropped. */
static void grant_finish(const struct grant *grant)
{
	decay_make_room(clean_bytes(grant));
	if (grant->unopened)
		open_pageblocks(grant);
}

/*
 * Makes @pages at @start the frontier, and frees the rest of the old one. Needs
 * the lock.
 */
static void frontier_replace(void *start, unsigned int pages)
{
	unsigned long old = xchg(&frontier, (unsigned long)start + pages);
	void *rest = (void *)(old & PAGE_MASK);

	pages = old & ~PAGE_MASK;
	if (!pages)
		return;
	WRITE_ONCE(zones.used, zones.used - pages);
	run_give(segment_of(rest), page_index(rest), pages);
}

/*
 * Cuts from @least to @total bytes off the frontier, or returns false if it is
 * too short.
 */
static bool frontier_cut(struct kvec *run, size_t least, size_t total)
{
	unsigned long old = READ_ONCE(frontier);
	size_t size;

	do {
		size = min(total, (old & ~PAGE_MASK) * PAGE_SIZE);
		if (size < least)
			return false;
	} while (!try_cmpxchg(&frontier, &old, old + size - size / PAGE_SIZE));
	*run = (struct kvec){ (void *)(old & PAGE_MASK), size };
	checker_allow(run->iov_base, size);
	return true;
}

/* Cuts from the frontier with no lock, unless there may be pages to reuse. */
static bool cut_unless_written(struct kvec *run, size_t least, size_t total)
{
	return !written_run_may_fit(&zones.huge, least / PAGE_SIZE) &&
	       !written_run_may_fit(&zones.base, least / PAGE_SIZE) &&
	       frontier_cut(run, least, total);
}

/*
 * Finds the best dirty or lazy run for @pages. A run of the other zone counts
 * only if enough of its pages have been written to, since its clean pages do
 * not suit the request.
 */
static struct run *find_written(struct zone *zone, unsigned int pages)
{
	struct zone *other = zone == &zones.huge ? &zones.base : &zones.huge;
	struct run *fallback = NULL;

	for (int pass = 0; pass < 2; pass++) {
		for (int state = RUN_DIRTY; state <= RUN_LAZY; state++) {
			struct run *run =
				run_find(pass ? other : zone, state, pages);

			if (run && run->written >= pages)
				return run;
			if (!pass && !fallback)
				fallback = run;
		}
	}
	return fallback;
}

static struct run *find_any(struct zone *zone, unsigned int pages)
{
	return find_written(zone, pages) ?: run_find(zone, RUN_CLEAN, pages);
}

/*
 * Maps more of @zone, and returns whether to search again. If the system
 * refuses, free pages elsewhere may hold what it lacks, so there is one trim
 * before the request fails.
 */
static bool grow(struct zone *zone, unsigned int pages, bool *trimmed)
{
	if (zone_grow(zone, pages))
		return true;
	if (*trimmed)
		return false;
	spin_unlock(&zones.lock);
	pages_trim();
	spin_lock(&zones.lock);
	*trimmed = true;
	return true;
}

/*
 * Takes the pages of @run up to the end of a pageblock. The caller gets an extent,
 * and the rest becomes the frontier. Drops the lock.
 */
static void open_frontier(struct run *run, struct kvec *extent, size_t least,
			  size_t total)
{
	unsigned int end =
		ALIGN(run->first + least / PAGE_SIZE, PAGEBLOCK_PAGES);
	struct grant grant =
		grant_take(run, min_t(u32, run->pages, end - run->first));
	size_t size = min(total, grant.pages * PAGE_SIZE);
	/*
	 * Threads that touch a huge page while it is being faulted in each
	 * clear one, and all but one in vain.
	 */
	bool fault_first = grant.unopened && total >= LARGE_EXTENT;

	if (fault_first) {
		spin_unlock(&zones.lock);
		grant_finish(&grant);
		spin_lock(&zones.lock);
	}
	frontier_replace(grant.start + size, grant.pages - size / PAGE_SIZE);
	spin_unlock(&zones.lock);
	if (!fault_first)
		grant_finish(&grant);
	*extent = (struct kvec){ grant.start, size };
}

/*
 * Makes an extent of dirty and lazy runs. It takes the shortest first, which no
 * large block could use. Drops the lock.
 */
static unsigned int take_runs(struct run *run, struct kvec *runs,
			      unsigned int most, size_t least, size_t total)
{
	unsigned int count = 0;
	struct grant grant;

	do {
		grant = grant_take(run, min_t(size_t, run->pages,
					      total / PAGE_SIZE));
		runs[count++] =
			(struct kvec){ grant.start, grant.pages * PAGE_SIZE };
		total -= grant.pages * PAGE_SIZE;
	} while (count < most && total >= least && !clean_bytes(&grant) &&
		 (run = find_written(&zones.huge, least / PAGE_SIZE)));
	spin_unlock(&zones.lock);
	grant_finish(&grant);
	return count;
}

unsigned int alloc_runs(struct kvec *runs, unsigned int most, size_t least,
			size_t total)
{
	unsigned int pages = least / PAGE_SIZE;
	bool trimmed = false, cut;
	struct run *run;

	if (cut_unless_written(runs, least, total))
		return 1;

	spin_lock(&zones.lock);
	do {
		run = find_written(&zones.huge, pages);
		cut = !run && frontier_cut(runs, least, total);
		if (run || cut)
			break;
		frontier_replace(NULL, 0);
		run = find_any(&zones.huge, pages);
	} while (!run && grow(&zones.huge, pages, &trimmed));

	if (!run) {
		spin_unlock(&zones.lock);
		return cut;
	}
	if (run->written)
		return take_runs(run, runs, most, least, total);
	open_frontier(run, runs, least, total);
	return 1;
}

/*
 * Tells whether to zero @grant by purging it, and not by writing. Lazy pages of
 * the base zone may never have been touched, and purging leaves them so. But if
 * there are few of them, and the block is modest, they are a loop's buffer that
 * is about to be filled.
 */
static bool purge_to_zero(const struct grant *grant)
{
	return segment_of(grant->start)->zone == &zones.base &&
	       grant->written.count > grant->dirty &&
	       (grant->pages * PAGE_SIZE > KEPT_SIZE ||
		zones.written - zones.dirty > 2 * grant->pages);
}

/*
 * Hands the first @pages of @run to a large block, for which hugepages_risk()
 * has booked @booked bytes. Drops the lock.
 */
static void *take_block(struct run *run, unsigned int pages, gfp_t gfp,
			size_t booked)
{
	struct segment *segment = segment_of(run);
	struct grant grant = grant_take(run, pages);
	void *written = page_start(segment, grant.written.first);
	size_t span = (grant.written.end - grant.written.first) * PAGE_SIZE;
	size_t risked = segment->zone == &zones.huge ? clean_bytes(&grant) : 0;
	bool purge = purge_to_zero(&grant);

	spin_unlock(&zones.lock);
	checker_allow(grant.start, pages * PAGE_SIZE);
	hugepages_correct_risk(risked - booked);
	grant_finish(&grant);
	if (gfp & __GFP_ZERO && purge)
		pages_clear(written, span);
	else if (gfp & __GFP_ZERO)
		memset(written, 0, span);
	return grant.start;
}

void *alloc_pages_exact(size_t size, gfp_t gfp)
{
	unsigned int pages = DIV_ROUND_UP(size, PAGE_SIZE);
	/*
	 * So small a request is for the core itself, which writes to it at once
	 * as to a slab.
	 */
	bool is_bookkeeping = pages <= 2;
	bool may_risk = !is_bookkeeping && !(gfp & __GFP_ZERO);
	bool booked, trimmed = false;
	struct zone *zone;
	struct kvec clean;
	struct run *run;

	might_sleep_if(gfpflags_allow_blocking(gfp));
	if (!size || size > PAGE_SIZE << MAX_PAGE_ORDER)
		return NULL;
	size = pages * PAGE_SIZE;
	if (is_bookkeeping && cut_unless_written(&clean, size, size))
		return clean.iov_base;
	booked = may_risk && hugepages_risk(size);
	zone = is_bookkeeping || booked ? &zones.huge : &zones.base;

	spin_lock(&zones.lock);
	run = find_any(zone, pages);
	/*
	 * The kernel is asked for the peak only when a system call is needed
	 * anyway.
	 */
	if (!run && may_risk && !booked) {
		spin_unlock(&zones.lock);
		booked = hugepages_risk_more(size,
					     READ_ONCE(zones.used) * PAGE_SIZE);
		zone = booked ? &zones.huge : &zones.base;
		spin_lock(&zones.lock);
	}
	/* The frontier is used up before another huge page is opened. */
	if (!run || (zone == &zones.huge && run->written < pages)) {
		do {
			frontier_replace(NULL, 0);
			run = find_any(zone, pages);
		} while (!run && grow(zone, pages, &trimmed));
	}
	if (run)
		return take_block(run, pages, gfp, booked * size);
	spin_unlock(&zones.lock);
	hugepages_correct_risk(-(booked * size));
	return NULL;
}

bool pages_extend(void *end, size_t size, gfp_t gfp)
{
	struct segment *segment = segment_of(end - 1);
	size_t pages = size / PAGE_SIZE;
	struct run *run;
	bool risks;

	spin_lock(&zones.lock);
	run = run_from(segment, page_index(end - 1) + 1);
	risks = run && run->written < pages && segment->zone == &zones.huge;
	if (run && run->pages >= pages && (!risks || hugepages_risk(size)))
		return take_block(run, pages, gfp, risks * size);
	spin_unlock(&zones.lock);
	return false;
}

void free_runs(const struct kvec *runs, unsigned int count)
{
	spin_lock(&zones.lock);
	for (const struct kvec *run = runs; run < runs + count; run++) {
		unsigned int pages = DIV_ROUND_UP(run->iov_len, PAGE_SIZE);

		checker_forbid(run->iov_base, pages * PAGE_SIZE);
		WRITE_ONCE(zones.used, zones.used - pages);
		run_give_as(segment_of(run->iov_base),
			    page_index(run->iov_base), pages, true);
	}
	spin_unlock(&zones.lock);
	decay_after_free();
}

void free_pages_exact(void *start, size_t size)
{
	free_runs(&(struct kvec){ start, size }, 1);
}

size_t pages_trim(void)
{
	spin_lock(&zones.lock);
	frontier_replace(NULL, 0);
	spin_unlock(&zones.lock);
	return decay_all();
}

static size_t huge_bytes_of(const struct zone *zone)
{
	struct segment *segment;
	size_t count = 0;

	hlist_for_each_entry(segment, &zone->segments, node)
		count += hweight_long(segment->huge & ~segment->unopened);
	return count * PAGEBLOCK_SIZE;
}

void pages_footprint(size_t *written, size_t *huge)
{
	spin_lock(&zones.lock);
	*written = zones.written * PAGE_SIZE;
	*huge = huge_bytes_of(&zones.huge) + huge_bytes_of(&zones.base);
	spin_unlock(&zones.lock);
}

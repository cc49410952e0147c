// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * When free pages go back to the system. There is no background thread, so it
 * happens as pages are taken and freed, for one of four reasons:
 *
 * - Surplus: more are free than the program is likely to want again. A program
 *   that frees its heap and then sleeps gives most of it back this way.
 * - Decay: some were not needed at any moment of a whole period.
 * - Outgrown: a very long run is freed. Until the program shows that it reuses
 *   them, that is taken for a table that has doubled or a scratch buffer.
 * - Making way: a large block fits no hole, so holes would add to the peak.
 */
#include <linux/sizes.h>

#include "../os/os.h"
#include "page_alloc.h"
#include "zone.h"

/* Never a surplus: room for the largest run to be freed and taken again. */
#define MIN_SURPLUS (SZ_32M / PAGE_SIZE)

/* Bounds what is kept by a program that then never takes a page again. */
#define MAX_REGRET (SZ_64M / PAGE_SIZE)

/* Never decays: so few are not worth breaking up huge pages for. */
#define MIN_DECAY (SZ_2M / PAGE_SIZE)

/* Smaller requests fail to fit only when there is no whole block to purge. */
#define MIN_MAKE_WAY (BLOCK_PAGES / 2)

/* Slabs soon fill a shorter hole. */
#define MIN_OUTGROWN (SZ_16M / PAGE_SIZE)

/* CPU nanoseconds that make one page's refault too small a share to notice. */
#define REFAULT_WORTH 8000

/* Nanoseconds. Most compiles are over before it has passed twice. */
#define DECAY_PERIOD 2000000000ULL

static struct {
	u64 start;
	/* The fewest dirty pages since then. */
	size_t unneeded;
	/* Given back as surplus or outgrown, and not yet wanted again. */
	size_t given;
	/* Those wanted again, and long runs reused: keep so many more. */
	size_t regretted;
	/* Dirty pages that the system would not take. */
	size_t stuck;
} period;

/* The last block boundary that has @wanted dirty pages between it and @end. */
static unsigned int dirty_tail(struct segment *segment, unsigned int first,
			       unsigned int end, size_t wanted)
{
	for (size_t found = 0; found < wanted && end > first;) {
		unsigned int block = ALIGN_DOWN(end - 1, BLOCK_PAGES);

		found += pages_survey(segment, block, end - block, PAGE_DIRTY)
				 .count;
		end = block;
	}
	return end;
}

/*
 * Purges whole, aligned units of @run, from its end, since runs are used from
 * their start. Stops once it has covered about @wanted dirty pages.
 */
static size_t purge_run(struct run *run, size_t wanted, unsigned int unit)
{
	struct segment *segment = segment_of(run);
	unsigned int first = ALIGN((unsigned int)run->first, unit);
	unsigned int end = ALIGN_DOWN(run->first + run->pages, unit);
	unsigned int purged;

	if (first >= end)
		return 0;
	if (wanted < run->dirty)
		first = max(first, dirty_tail(segment, first, end, wanted));
	purged = segment_purge(segment, first, end - first);
	if (purged) {
		run_remove(run);
		run_add(segment, run->first, run->pages, run->dirty - purged);
	}
	return purged;
}

/* The longest runs first: they cost the fewest calls and broken huge pages. */
static size_t purge_lists(struct run_lists *lists, size_t wanted,
			  unsigned int unit)
{
	size_t purged = 0;

	for (unsigned int index = NR_LENGTHS - 1; index >= length_index(unit);
	     index--) {
		struct hlist_node *node = lists->by_length[index].first;

		while (node && purged < wanted) {
			struct run *run = container_of(node, struct run, node);

			node = node->next;
			purged += purge_run(run, wanted - purged, unit);
		}
	}
	return purged;
}

/* Purges at least @wanted pages if it can, and returns how many it did. */
static size_t reclaim_pages(size_t wanted)
{
	size_t purged = purge_lists(&zone.dirty_runs, wanted, BLOCK_PAGES);

	if (purged < wanted)
		purged += purge_lists(&zone.dirty_runs, wanted - purged, 1);
	if (purged < wanted)
		period.stuck = zone.dirty;
	period.unneeded -= min(period.unneeded, purged);
	return purged;
}

static void decay(void)
{
	size_t kept = period.stuck + MIN_DECAY + zone.used / 16;
	u64 now;

	period.unneeded = min(period.unneeded, zone.dirty);
	if (zone.dirty <= kept)
		return;
	now = os_time();
	if (now - period.start < DECAY_PERIOD)
		return;

	if (period.unneeded > kept) {
		reclaim_pages(period.unneeded - kept);
		period.regretted /= 2;
	}
	period.given /= 2;
	period.start = now;
	period.unneeded = zone.dirty;
}

/*
 * Whole blocks only, so no huge page is broken up. The allowance runs out for
 * a program that keeps on replacing large blocks, and it keeps its holes.
 */
static void make_way(size_t fresh_pages, size_t used)
{
	static size_t peak_used, made_way;

	peak_used = max(peak_used, used);
	if (fresh_pages < MIN_MAKE_WAY || made_way >= peak_used / 4 ||
	    zone.dirty <= period.regretted)
		return;
	fresh_pages = min(fresh_pages, zone.dirty - period.regretted);
	made_way += purge_lists(&zone.dirty_runs, fresh_pages, BLOCK_PAGES);
}

void reclaim_after_alloc(unsigned int pages, unsigned int fresh_pages)
{
	size_t wanted_again = min_t(size_t, fresh_pages, period.given);

	period.given -= wanted_again;
	if (pages >= BLOCK_PAGES)
		wanted_again += pages - fresh_pages;
	period.regretted = min(period.regretted + wanted_again, MAX_REGRET);
	make_way(fresh_pages, zone.used);
	period.stuck = min(period.stuck, zone.dirty);
	decay();
}

/* @pages have just joined @run. */
void reclaim_after_free(struct run *run, unsigned int pages)
{
	size_t kept = period.stuck + period.regretted + zone.used;

	if (pages >= MIN_OUTGROWN && period.regretted < MAX_REGRET &&
	    os_process_time() / REFAULT_WORTH > period.regretted + pages)
		period.given += purge_run(run, pages, BLOCK_PAGES);

	/* Purging down to half the margin makes room for many more frees. */
	if (zone.dirty > kept + MIN_SURPLUS)
		period.given +=
			reclaim_pages(zone.dirty - kept - MIN_SURPLUS / 2);
	decay();
}

bool reclaim_segments(void)
{
	struct segment *segment, *next;
	bool any = false;

	list_for_each_entry_safe(segment, next, &zone.segments, list) {
		struct run *run = run_slot(segment, HEADER_PAGES);

		if (page_is(segment, HEADER_PAGES, PAGE_USED) ||
		    HEADER_PAGES + run->pages < segment->nr_pages)
			continue;
		run_remove(run);
		list_del(&segment->list);
		segment_destroy(segment);
		any = true;
	}
	return any;
}

size_t pages_trim(void)
{
	size_t before, after;

	spin_lock(&zone.lock);
	before = zone.dirty;
	reclaim_segments();
	/* Clean pages can be resident too, as part of a huge page. */
	purge_lists(&zone.clean_runs, SIZE_MAX, 1);
	reclaim_pages(SIZE_MAX);
	period.given = 0;
	period.regretted = 0;
	after = zone.dirty;
	spin_unlock(&zone.lock);
	return (before - after) * PAGE_SIZE;
}

void pages_make_way(size_t size)
{
	spin_lock(&zone.lock);
	make_way(size / PAGE_SIZE, zone.used + size / PAGE_SIZE);
	spin_unlock(&zone.lock);
}

static bool unmap_tail(struct segment *segment)
{
	unsigned int first =
		pages_survey(segment, 0, segment->nr_pages, PAGE_USED).end;
	unsigned int end = ALIGN(first, BLOCK_PAGES);
	struct page_census dirty;

	if (end == segment->nr_pages)
		return false;
	run_remove(run_slot(segment, first));
	segment_shorten(segment, end);
	dirty = pages_survey(segment, first, end - first, PAGE_DIRTY);
	if (first < end)
		run_add(segment, first, end - first, dirty.count);
	return true;
}

bool pages_unmap_unused(bool tails)
{
	struct segment *segment;
	bool any;

	spin_lock(&zone.lock);
	any = reclaim_segments();
	list_for_each_entry(segment, &zone.segments, list)
		any |= tails && unmap_tail(segment);
	spin_unlock(&zone.lock);
	return any;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Maps and unmaps the pageblocks of segments. Only the pageblocks that are
 * needed are mapped, so limits on address space, strict overcommit and
 * mlockall() count little more than the heap. New pageblocks get their advice
 * before any thread can see them.
 */
#include <linux/errno.h>
#include <linux/mutex.h>

#include "../os/os.h"
#include "address_space.h"
#include "checker.h"
#include "hugepage.h"
#include "mapping.h"

/* One thread grows the zones at a time, or each would map ahead for all of them. */
static DEFINE_MUTEX(growth_lock);

/*
 * Advises new pageblocks, and returns whether they will be huge pages. A system
 * that has huge pages always on gives one to any pageblock with no small page
 * yet. In the base zone the last pageblock will be shared by several blocks, to
 * which glibc would give small pages, so it gets one now.
 */
static bool advise(struct zone *zone, void *start, size_t size)
{
	if (hugepages_advise(start, size, zone == &zones.huge))
		return true;
	if (zone == &zones.base)
		os_touch_small(start + size - os_page_size());
	return false;
}

/* Makes the newly mapped pages from @first up to @end a free run. */
static void free_new_pages(struct segment *segment, unsigned int first,
			   unsigned int end, bool huge)
{
	unsigned long pageblocks = pageblocks_of(first, end - first);

	if (huge) {
		segment->huge |= pageblocks;
		segment->unopened |= pageblocks;
	}
	run_give_as(segment, first, end - first, false);
}

static void move_to_front(struct segment *segment)
{
	hlist_del(&segment->node);
	hlist_add_head(&segment->node, &segment->zone->segments);
}

/*
 * The first pageblock of a process is mapped short of its last system page, so
 * that no system can give a tiny process a huge page.
 */
static struct segment *short_segment;

static unsigned int short_end(void)
{
	return PAGEBLOCK_PAGES - os_page_size() / PAGE_SIZE;
}

/* Maps a new segment with room for @pages. Returns false if the system refuses. */
static bool segment_create(struct zone *zone, unsigned int pages)
{
	unsigned int end = ALIGN(HEADER_PAGES + pages, PAGEBLOCK_PAGES);
	bool is_first = hlist_empty(&zones.huge.segments) &&
			zone == &zones.huge;
	bool huge = false, header_is_huge = false;
	struct segment *segment;

	if (is_first)
		end = short_end();
	end = min(end, SEGMENT_PAGES);
	spin_unlock(&zones.lock);
	segment = space_map(end * PAGE_SIZE, false);
	if (segment) {
		if (is_first)
			hugepages_forbid_if_asked(segment, end * PAGE_SIZE);
		else
			huge = advise(zone, segment, end * PAGE_SIZE);
		if (huge)
			header_is_huge = hugepages_open(segment, PAGEBLOCK_SIZE,
							segment);
		else if (!is_first && end > PAGEBLOCK_PAGES)
			os_touch_small(segment);
		segment->zone = zone;
		segment->mapped = pageblocks_of(0, end);
		pages_set(segment, 0, ALIGN(end, PAGEBLOCK_PAGES), PAGE_USED,
			  true);
		checker_add_segment(segment);
	}
	spin_lock(&zones.lock);
	if (!segment)
		return false;
	if (is_first)
		short_segment = segment;
	hlist_add_head(&segment->node, &zone->segments);
	free_new_pages(segment, HEADER_PAGES, end, huge);
	segment->unopened &= ~1UL;
	segment->huge &= ~1UL | header_is_huge;
	return true;
}

/*
 * Maps the pageblocks from @first up to @end. Returns false if memory is
 * refused.
 */
static bool segment_extend(struct segment *segment, unsigned int first,
			   unsigned int end)
{
	unsigned long pageblocks = pageblocks_of(first, end - first);
	size_t size = (end - first) * PAGE_SIZE;
	void *start = page_start(segment, first);
	bool huge;
	int error;

	segment->mapped |= pageblocks;
	pages_set(segment, first, end - first, PAGE_USED, true);
	move_to_front(segment);
	spin_unlock(&zones.lock);
	error = space_map_at(start, size);
	huge = !error && advise(segment->zone, start, size);
	spin_lock(&zones.lock);

	if (!error)
		free_new_pages(segment, first, end, huge);
	else
		segment->mapped &= ~pageblocks;
	if (error == -EEXIST)
		segment->blocked |= pageblocks;
	return error != -ENOMEM;
}

/*
 * Finds unmapped pageblocks that would make a run of @pages, together with the
 * free pages before them. Returns their first page, or 0. Sets *@end to where
 * to map up to, which is @ahead pages more than is needed if there is room.
 */
static unsigned int find_gap(struct segment *segment, unsigned int pages,
			     unsigned int ahead, unsigned int *end)
{
	unsigned long walls = segment->mapped | segment->blocked |
			      ~pageblocks_of(0, SEGMENT_PAGES);

	while (~walls) {
		unsigned int gap = __ffs(~walls), first = gap * PAGEBLOCK_PAGES;
		unsigned int limit =
			first + __ffs(walls >> gap) * PAGEBLOCK_PAGES;
		unsigned int needed = free_pages_start(segment, first) + pages;

		needed = max(needed, first + 1);
		*end = min(ALIGN(needed + ahead, PAGEBLOCK_PAGES), limit);
		if (needed <= limit)
			return first;
		walls |= pageblocks_of(first, limit - first);
	}
	return 0;
}

static bool map_more(struct zone *zone, unsigned int pages, unsigned int ahead)
{
	unsigned int first, end;
	struct segment *segment;

	hlist_for_each_entry(segment, &zone->segments, node) {
		first = find_gap(segment, pages, ahead, &end);
		if (first)
			return segment_extend(segment, first, end);
	}
	return segment_create(zone, pages + ahead);
}

bool zone_grow(struct zone *zone, unsigned int pages)
{
	unsigned long seen = zone->growths;
	size_t ahead = 0;
	bool grown = true;

	if (zone == &zones.huge)
		ahead = min_t(size_t, zones.used / AHEAD_SHARE, SEGMENT_PAGES);
	spin_unlock(&zones.lock);
	mutex_lock(&growth_lock);
	if (zone->growths == seen) {
		spin_lock(&zones.lock);
		grown = map_more(zone, pages, ahead) ||
			(ahead && map_more(zone, pages, 0));
		zone->growths += grown;
		spin_unlock(&zones.lock);
	}
	mutex_unlock(&growth_lock);
	spin_lock(&zones.lock);
	return grown;
}

bool pageblocks_unmap(struct segment *segment, unsigned int first,
		      unsigned int pages)
{
	unsigned long pageblocks = pageblocks_of(first, pages);
	bool gone;

	spin_unlock(&zones.lock);
	checker_allow(page_start(segment, first), pages * PAGE_SIZE);
	gone = space_unmap(page_start(segment, first), pages * PAGE_SIZE);
	spin_lock(&zones.lock);
	if (gone) {
		segment->mapped &= ~pageblocks;
		segment->huge &= ~pageblocks;
		segment->unopened &= ~pageblocks;
		move_to_front(segment);
	}
	return gone;
}

/* Unmaps @segment if it has nothing left but its header, and says if it did. */
static bool release_if_empty(struct segment *segment)
{
	struct run *run = run_from(segment, HEADER_PAGES);
	unsigned int end = segment == short_segment ? short_end() :
						      PAGEBLOCK_PAGES;

	if (segment->mapped != 1 || !run || run->first + run->pages < end)
		return false;
	if (segment == short_segment)
		short_segment = NULL;
	run_take(run, run->first, run->pages);
	hlist_del(&segment->node);
	spin_unlock(&zones.lock);
	checker_remove_segment(segment, end * PAGE_SIZE);
	space_unmap(segment, end * PAGE_SIZE);
	spin_lock(&zones.lock);
	return true;
}

/*
 * A zone's last segment stays mapped, so that a double free into it is still
 * reported.
 */
void segment_release(struct segment *segment)
{
	if (segment != short_segment && segment->zone->segments.first->next)
		release_if_empty(segment);
}

static bool release_one(struct zone *zone)
{
	struct segment *segment;

	hlist_for_each_entry(segment, &zone->segments, node)
		if (release_if_empty(segment))
			return true;
	return false;
}

void segments_release_all(void)
{
	while (release_one(&zones.huge) || release_one(&zones.base))
		;
}

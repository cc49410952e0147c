// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A segment is mapped only as far as it is used, so address space, strict
 * overcommit and mlockall() count little more than the heap.
 */
#include <linux/errno.h>

#include "address_space.h"
#include "backing.h"
#include "checker.h"
#include "holes.h"
#include "resize.h"

/* Less than a block, so that no system gives a tiny process a huge page. */
#define FIRST_PAGES (BLOCK_PAGES / 2)

/* Where a run of @pages at the end of @segment would end; 0 if it cannot. */
static unsigned int end_for(struct segment *segment, unsigned int pages)
{
	struct run *tail = run_up_to(segment, segment->nr_pages);
	unsigned int end = (tail ? tail->first : segment->nr_pages) + pages;

	return segment->resizing || segment->blocked || end > SEGMENT_PAGES ?
		       0 :
		       end;
}

static bool extend_to(struct segment *segment, unsigned int needed)
{
	unsigned int first = segment->nr_pages,
		     end = ALIGN(needed, BLOCK_PAGES);
	void *start = page_start(segment, first);
	size_t size = (end - first) * PAGE_SIZE;
	int error;

	segment->resizing = true;
	spin_unlock(&zone.lock);
	error = space_map_at(start, size);
	if (!error) {
		backing_map(start, size);
		/* At 2, 4, 8, 16, 32 and 64 MiB: the program may set it at any time. */
		if ((first ^ end) > first)
			space_read_limit();
	}
	spin_lock(&zone.lock);
	segment->resizing = false;

	segment->blocked = error == -EEXIST;
	if (segment->blocked || (!error && end == SEGMENT_PAGES)) {
		list_del(&segment->list);
		list_add_tail(&segment->list, &zone.segments);
	}
	if (error)
		return false;
	segment->nr_pages = end;
	run_give(segment, first, end - first, false);
	return true;
}

struct run *segment_extend(struct segment *segment, unsigned int pages)
{
	/* Again if another thread has taken the old tail meanwhile. */
	for (;;) {
		struct run *tail = run_up_to(segment, segment->nr_pages);
		unsigned int end = end_for(segment, pages);

		if (tail && tail->pages >= pages)
			return tail;
		if (!end || !extend_to(segment, end))
			return NULL;
	}
}

static struct run *segment_create(unsigned int pages)
{
	unsigned int end = ALIGN(HEADER_PAGES + pages, BLOCK_PAGES);
	bool is_first = list_empty(&zone.segments);
	struct segment *segment;

	if (is_first && HEADER_PAGES + pages <= FIRST_PAGES)
		end = FIRST_PAGES;
	spin_unlock(&zone.lock);
	segment = space_map(0, end * PAGE_SIZE);
	if (segment) {
		backing_start(segment, end, is_first,
			      READ_ONCE(zone.used) * PAGE_SIZE);
		segment->nr_pages = end;
		pages_set(segment, 0, HEADER_PAGES, PAGE_USED, true);
		checker_add_segment(segment);
	}
	spin_lock(&zone.lock);
	if (!segment)
		return NULL;
	list_add(&segment->list, &zone.segments);
	return run_give(segment, HEADER_PAGES, end - HEADER_PAGES, false);
}

struct run *zone_extend(unsigned int pages)
{
	struct segment *segment;
	struct run *run = hole_fill(pages);
	unsigned int looked = 0;

	if (run)
		return run;
	list_for_each_entry(segment, &zone.segments, list) {
		if (end_for(segment, pages))
			return segment_extend(segment, pages) ?:
				       segment_create(pages);
		if (++looked == MAX_LOOK)
			break;
	}
	return segment_create(pages);
}

/* Where @segment would end without its last run; 0 if it has nothing else. */
static unsigned int end_in_use(struct segment *segment)
{
	struct run *tail = run_up_to(segment, segment->nr_pages);

	if (!tail || segment->resizing)
		return segment->nr_pages;
	/* The only one keeps its page array, for a second free to be told by. */
	if (tail->first == HEADER_PAGES &&
	    zone.segments.next != zone.segments.prev)
		return 0;
	return min_t(u32, ALIGN(tail->first, BLOCK_PAGES), segment->nr_pages);
}

bool segment_can_shorten(struct segment *segment)
{
	return end_in_use(segment) < segment->nr_pages;
}

static void drop_last_holes(struct segment *segment)
{
	while (segment->holes & blocks_of(segment->nr_pages - 1, 1)) {
		segment->holes &= ~blocks_of(segment->nr_pages - 1, 1);
		segment->nr_pages -= BLOCK_PAGES;
	}
}

unsigned int segment_shorten(struct segment *segment)
{
	unsigned int end = end_in_use(segment), old_end = segment->nr_pages;
	unsigned int first = end ?: HEADER_PAGES, dirty;
	size_t size = (old_end - end) * PAGE_SIZE;

	dirty = run_take(run_up_to(segment, old_end), first, old_end - first)
			.count;
	segment->nr_pages = end;
	segment->resizing = true;
	segment->blocked = false;
	segment_forget_blocks(segment, blocks_of(end, old_end - end));
	list_del(&segment->list);
	if (end)
		list_add(&segment->list, &zone.segments);
	spin_unlock(&zone.lock);

	backing_unmap(page_start(segment, end), size, dirty * PAGE_SIZE,
		      zone_held());

	spin_lock(&zone.lock);
	if (end) {
		segment->resizing = false;
		drop_last_holes(segment);
	}
	return dirty;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * One live or cached object would keep all of its segment below it mapped. Where
 * address space is short, it keeps only its block. A hole's pages count as used.
 */
#include <linux/errno.h>

#include "address_space.h"
#include "backing.h"
#include "holes.h"

/* Spares other processes a walk over their segments. */
static bool any_punched;

int hole_punch(struct run *run)
{
	unsigned int first = ALIGN((u32)run->first, BLOCK_PAGES);
	unsigned int pages =
		ALIGN_DOWN(run->first + run->pages, BLOCK_PAGES) - first;
	struct segment *segment = segment_of(run);
	unsigned int dirty = run_take(run, first, pages).count;
	bool gone;

	segment_forget_blocks(segment, blocks_of(first, pages));
	spin_unlock(&zone.lock);
	gone = backing_unmap(page_start(segment, first), pages * PAGE_SIZE,
			     dirty * PAGE_SIZE, zone_held());
	spin_lock(&zone.lock);
	if (!gone) {
		run_give(segment, first, pages, dirty);
		return -ENOMEM;
	}
	segment->holes |= blocks_of(first, pages);
	any_punched = true;
	return dirty;
}

static struct run *map_again(struct segment *segment, unsigned int first,
			     unsigned int pages)
{
	void *start = page_start(segment, first);
	int error;

	segment->holes &= ~blocks_of(first, pages);
	spin_unlock(&zone.lock);
	error = space_map_at(start, pages * PAGE_SIZE);
	if (!error)
		backing_map(start, pages * PAGE_SIZE);
	spin_lock(&zone.lock);

	/* If another mapping lies there, the pages stay used for good. */
	if (error == -ENOMEM)
		segment->holes |= blocks_of(first, pages);
	return error ? NULL : run_give(segment, first, pages, false);
}

struct run *hole_fill(unsigned int pages)
{
	unsigned int blocks = DIV_ROUND_UP(pages, BLOCK_PAGES);
	struct segment *segment;

	if (!any_punched)
		return NULL;
	list_for_each_entry(segment, &zone.segments, list) {
		unsigned long starts = segment->holes;

		for (unsigned int i = 1; i < blocks && starts; i++)
			starts &= segment->holes >> i;
		if (starts)
			return map_again(segment, __ffs(starts) * BLOCK_PAGES,
					 blocks * BLOCK_PAGES);
	}
	return NULL;
}

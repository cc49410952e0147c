// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "address_space.h"
#include "backing.h"
#include "holes.h"
#include "prefault.h"
#include "purge.h"
#include "resize.h"

/* The last block boundary that has @wanted dirty pages between it and @end. */
static unsigned int dirty_tail(struct segment *segment, unsigned int first,
			       unsigned int end, size_t wanted)
{
	for (size_t found = 0; found < wanted && end > first;) {
		unsigned int block =
			max(first, ALIGN_DOWN(end - 1, (u32)BLOCK_PAGES));

		found += pages_survey(segment, block, end - block, PAGE_DIRTY)
				 .count;
		end = block;
	}
	return end;
}

static bool worth_keeping(const struct run *run)
{
	return (zone.stay_mapped || run->dirty >= BLOCK_PAGES) &&
	       run->pages * PAGE_SIZE <= space_to_spare();
}

size_t purge_mapping(struct run *run)
{
	struct segment *segment = segment_of(run);

	if (run->pages < 2 * BLOCK_PAGES || worth_keeping(run))
		return 0;
	if (run->first + run->pages < segment->nr_pages)
		return space_limit() == SIZE_MAX ? 0 : max(hole_punch(run), 0);
	return segment_can_shorten(segment) ? segment_shorten(segment) : 0;
}

/* The pages are off the lists meanwhile, as if they were in use. */
static size_t purge_range(struct run *run, unsigned int first, unsigned int end)
{
	struct segment *segment = segment_of(run);
	size_t dirty = run_take(run, first, end - first).count;
	unsigned int low = DIV_ROUND_UP(first, BLOCK_PAGES),
		     high = end / BLOCK_PAGES;
	bool gone;

	spin_unlock(&zone.lock);
	prefault_forget(page_start(segment, first), (end - first) * PAGE_SIZE,
			dirty * PAGE_SIZE, zone_held());
	gone = backing_purge(segment, first, end - first);
	spin_lock(&zone.lock);

	/* Blocks that went whole are decided afresh when they are next used. */
	if (gone && low < high)
		segment->chosen &= ~GENMASK(high - 1, low);
	return dirty +
	       purge_mapping(run_give(segment, first, end - first, false));
}

/* From its end, since runs are used from their start. Whole blocks go first. */
size_t purge_run(struct run *run, size_t wanted)
{
	struct segment *segment = segment_of(run);
	unsigned int first = ALIGN((u32)run->first, BLOCK_PAGES);
	unsigned int end = ALIGN_DOWN(run->first + run->pages, BLOCK_PAGES);

	if (first >= end ||
	    !pages_survey(segment, first, end - first, PAGE_DIRTY).count) {
		first = run->first;
		end = run->first + run->pages;
	}
	return purge_range(run, dirty_tail(segment, first, end, wanted), end);
}

bool purge_tails(void)
{
	struct segment *segment;
	bool any = false;

again:
	list_for_each_entry(segment, &zone.segments, list) {
		if (segment_can_shorten(segment)) {
			segment_shorten(segment);
			any = true;
			goto again;
		}
	}
	return any;
}

static bool punch_longest(struct run_lists *lists)
{
	struct run *run = run_longest(lists);

	return run && run->pages >= 2 * BLOCK_PAGES && hole_punch(run) >= 0;
}

bool purge_address_space(void)
{
	bool any = purge_tails();

	while (punch_longest(&zone.clean_runs) ||
	       punch_longest(&zone.dirty_runs))
		any = true;
	return any;
}

/* Clean pages can be resident too, in any block that has been in use. */
static void mark_chosen_dirty(void)
{
	for (int index = 0; index < NR_LENGTHS; index++) {
		struct hlist_node *next =
			zone.clean_runs.by_length[index].first;

		while (next) {
			struct run *run = container_of(next, struct run, node);
			unsigned int first = run->first, pages = run->pages;

			next = next->next;
			if (!(segment_of(run)->chosen &
			      blocks_of(first, pages)))
				continue;
			run_take(run, first, pages);
			run_give(segment_of(run), first, pages, true);
		}
	}
}

size_t purge_all(void)
{
	size_t dirty = zone.dirty;
	struct run *run;

	purge_tails();
	mark_chosen_dirty();
	/* Others may free pages as fast as they go, so this counts them off. */
	for (long left = zone.dirty;
	     left > 0 && (run = run_longest(&zone.dirty_runs));)
		left -= purge_range(run, run->first, run->first + run->pages);
	return dirty;
}

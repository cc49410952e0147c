// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A block that moves at every step is copied five times over. So one that has to
 * move takes the longest run, which other requests use last. Threads that grow
 * blocks at once would each land in the other's way, so they halve the run.
 */
#include "growers.h"
#include "resize.h"

/* Threads that share a slot, or a slot that is stale, cost a move at worst. */
static void *ends[MAX_LOOK];

static void **own_slot(void)
{
	static __thread void **slot;
	static unsigned int next;

	if (!slot)
		slot = &ends[next++ % MAX_LOOK];
	return slot;
}

void grower_note(void *end)
{
	*own_slot() = end;
}

/* The pages of @run that are left to another thread's block: half if it is dirty. */
static unsigned int claim_on(const struct run *run)
{
	void *start = page_start(segment_of(run), run->first);

	for (void **end = ends; end < ends + MAX_LOOK; end++)
		if (*end == start && end != own_slot())
			return run->dirty ? run->pages / 2 : run->pages;
	return 0;
}

static struct run *roomiest_in(struct run_lists *lists, unsigned int least)
{
	unsigned long left = lists->nonempty;
	struct run *run, *best = NULL;
	unsigned int looked = 0;

	for (; left; left &= ~BIT(__fls(left))) {
		hlist_for_each_entry(run, &lists->by_length[__fls(left)],
				     node) {
			unsigned int room = run->pages - claim_on(run);

			if (room >= least) {
				best = run;
				least = room + 1;
			}
			if (++looked == MAX_LOOK)
				return best;
		}
	}
	return best;
}

struct run *grower_find(unsigned int pages, unsigned int *lead)
{
	unsigned int apart =
		clamp_t(u32, 2 * pages, 2 * BLOCK_PAGES, 1 << MAX_PAGE_ORDER);
	struct run *run = roomiest_in(&zone.dirty_runs, pages);

	if (!run) {
		run = roomiest_in(&zone.clean_runs, pages) ?:
							     zone_extend(pages);
		/* Clean pages cost nothing, so there threads keep well apart. */
		if (run && claim_on(run))
			run = zone_extend(apart);
	}
	if (run && claim_on(run))
		*lead = min(run->pages / 2U, run->pages - pages);
	return run;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Lists, splits and joins the free runs of both zones. */
#include "runs.h"

struct zones zones = { .lock = __SPIN_LOCK_UNLOCKED(zones.lock) };

/*
 * Returns the list for runs of @pages. Up to seven pages, each length has its
 * own.
 */
static unsigned int length_index(unsigned int pages)
{
	unsigned int shift = __fls(pages | 4) - 2;

	return 4 * shift + (pages >> shift);
}

static enum run_state state_of(const struct run *run)
{
	return run->dirty ? RUN_DIRTY : run->written ? RUN_LAZY : RUN_CLEAN;
}

static struct run *first_of(const struct hlist_head *list)
{
	return hlist_entry_safe(list->first, struct run, node);
}

/* Returns a run, on no list, with the place and the counts of some pages. */
static struct run describe(struct segment *segment, unsigned int first,
			   unsigned int pages)
{
	return (struct run){
		.first = first,
		.pages = pages,
		.written =
			pages_survey(segment, first, pages, PAGE_WRITTEN).count,
		.dirty = pages_survey(segment, first, pages, PAGE_DIRTY).count,
	};
}

static struct run *run_add(struct segment *segment, struct run model)
{
	unsigned int index = length_index(model.pages);
	struct run *run = &segment->runs[model.first / 2];
	enum run_state state = state_of(&model);
	struct zone *zone = segment->zone;

	*run = model;
	hlist_add_head(&run->node, &zone->runs[state][index]);
	WRITE_ONCE(zone->nonempty[state], zone->nonempty[state] | BIT(index));
	WRITE_ONCE(zones.written, zones.written + run->written);
	WRITE_ONCE(zones.dirty, zones.dirty + run->dirty);
	return run;
}

static void run_remove(struct run *run)
{
	unsigned int index = length_index(run->pages);
	struct zone *zone = segment_of(run)->zone;
	enum run_state state = state_of(run);

	hlist_del(&run->node);
	if (hlist_empty(&zone->runs[state][index]))
		WRITE_ONCE(zone->nonempty[state],
			   zone->nonempty[state] & ~BIT(index));
	WRITE_ONCE(zones.written, zones.written - run->written);
	WRITE_ONCE(zones.dirty, zones.dirty - run->dirty);
}

struct run *run_find(struct zone *zone, enum run_state state,
		     unsigned int pages)
{
	unsigned int index = length_index(pages), looked = 0;
	unsigned long longer = zone->nonempty[state] & ~1UL << index;
	struct run *run;

	hlist_for_each_entry(run, &zone->runs[state][index], node) {
		if (run->pages >= pages)
			return run;
		if (++looked == MAX_LOOK)
			break;
	}
	return longer ? first_of(&zone->runs[state][__ffs(longer)]) : NULL;
}

bool written_run_may_fit(const struct zone *zone, unsigned int pages)
{
	return (READ_ONCE(zone->nonempty[RUN_DIRTY]) |
		READ_ONCE(zone->nonempty[RUN_LAZY])) >>
	       length_index(pages);
}

struct run *run_next(struct zone *zone, enum run_state state, struct run *run)
{
	unsigned long lists = zone->nonempty[state];

	if (run && run->node.next)
		return container_of(run->node.next, struct run, node);
	if (run)
		lists &= BIT(length_index(run->pages)) - 1;
	return lists ? first_of(&zone->runs[state][__fls(lists)]) : NULL;
}

struct run *run_from(struct segment *segment, unsigned int page)
{
	return page_is_free(segment, page) ? &segment->runs[page / 2] : NULL;
}

void run_take(struct run *run, unsigned int first, unsigned int pages)
{
	struct segment *segment = segment_of(run);
	struct run before = describe(segment, run->first, first - run->first);
	struct run taken = describe(segment, first, pages);
	struct run after = {
		.first = first + pages,
		.pages = run->pages - before.pages - pages,
		.written = run->written - before.written - taken.written,
		.dirty = run->dirty - before.dirty - taken.dirty,
	};

	run_remove(run);
	if (after.pages)
		run_add(segment, after);
	if (before.pages)
		run_add(segment, before);
	pages_set(segment, first, pages, PAGE_USED, true);
}

static void absorb(struct run *joined, struct run *neighbour)
{
	joined->first = min(joined->first, neighbour->first);
	joined->pages += neighbour->pages;
	joined->written += neighbour->written;
	joined->dirty += neighbour->dirty;
	run_remove(neighbour);
}

struct run *run_give(struct segment *segment, unsigned int first,
		     unsigned int pages)
{
	struct run *after = run_from(segment, first + pages);
	unsigned int start = free_pages_start(segment, first);
	struct run joined = describe(segment, first, pages);

	if (start < first)
		absorb(&joined, run_from(segment, start));
	if (after)
		absorb(&joined, after);
	pages_set(segment, first, pages, PAGE_USED, false);
	return run_add(segment, joined);
}

struct run *run_give_as(struct segment *segment, unsigned int first,
			unsigned int pages, bool written)
{
	pages_set(segment, first, pages, PAGE_WRITTEN, written);
	pages_set(segment, first, pages, PAGE_DIRTY, written);
	return run_give(segment, first, pages);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Free pages stay resident up to an allowance:
 *
 *	2 MiB + in use / 16 + reserve
 *
 * The reserve is what the program has shown that it wants again. It grows with each
 * page that went back and had to be faulted in anew, so a program that builds and
 * frees in rounds faults in its first two rounds only. It decays by the pages that
 * are not needed for two seconds.
 *
 * The excess goes in pieces as pages are freed. It and the reserve go page for page
 * as new ones are taken that they could not stand in for, and so add at most a block
 * to the peak.
 */
#include <linux/sizes.h>

#include "../os/os.h"
#include "address_space.h"
#include "purge.h"
#include "reclaim.h"

/* So few are not worth breaking up huge pages for. */
#define KEPT_PAGES BLOCK_PAGES
#define KEPT_SHARE 16

/*
 * A free purges runs that are sure to hold a whole block. Shorter ones break up
 * huge pages, so they go only beyond an excess of SLACK, and never below
 * MIN_PURGE, where the call costs more than the pages.
 */
#define SLACK (SZ_32M / PAGE_SIZE)
#define MIN_PURGE (WORTH_A_CALL / PAGE_SIZE)

/* One call purges so many at most, unless it frees more: two milliseconds. */
#define PIECE (SZ_8M / PAGE_SIZE)

/* In nanoseconds. */
#define DECAY_PERIOD (DECAY_SECONDS * 1000000000ULL)

/* In pages. All need the zone's lock, but for a hint. */
static struct {
	size_t reserve;
	/* Given back, and not wanted again yet. */
	size_t purged;
	/* So many more go back before any count as that. */
	size_t unwanted;
	/* New pages that were taken beside the reserve, and displaced none yet. */
	size_t owed;
	/* The most that were ever in use: pages beyond that are not wanted again. */
	size_t peak;
	/* Decayed, and to go however short their runs. */
	size_t overdue;
	/* What the next call of reclaim_some() may purge; 0 if nothing is due. */
	size_t piece;
	/* The fewest that were dirty since the period started. */
	size_t unneeded;
	u64 period_start;
	bool any_taken;
	size_t limit;
} state;

static size_t always_kept(void)
{
	return KEPT_PAGES + READ_ONCE(zone.used) / KEPT_SHARE;
}

static size_t allowance(void)
{
	size_t pages = always_kept() + READ_ONCE(state.reserve);
	size_t limit = READ_ONCE(state.limit);

	if (limit)
		pages = min(pages, limit - min(limit, zone_held() / PAGE_SIZE));
	return pages;
}

static size_t excess(void)
{
	size_t dirty = READ_ONCE(zone.dirty);

	return dirty - min(dirty, allowance());
}

static void grow_reserve(size_t pages)
{
	/* Twice over, or a heap that swings at random would creep up on its need. */
	size_t wanted = state.reserve + 2 * pages;

	WRITE_ONCE(state.reserve, min(wanted, space_to_spare() / PAGE_SIZE));
}

/* With them goes whatever part of it no dirty page takes up. */
static void shrink_reserve(size_t pages)
{
	size_t left = min(state.reserve, zone.dirty);

	if (pages)
		WRITE_ONCE(state.reserve, left - min(left, pages));
}

static void note_purged(size_t pages)
{
	size_t unwanted = min(state.unwanted, pages);

	state.unwanted -= unwanted;
	state.purged += pages - unwanted;
}

/*
 * Purges @wanted pages from runs of at least @least, in up to @calls calls. The
 * longest runs go first: they cost the fewest calls and broken huge pages.
 */
static size_t purge_pages(size_t wanted, unsigned int least, size_t calls)
{
	size_t purged = 0;
	struct run *run;

	while (purged < wanted && calls-- &&
	       (run = run_longest(&zone.dirty_runs)) && run->pages >= least)
		purged += purge_run(run, wanted - purged);
	note_purged(purged);
	state.unneeded -= min(state.unneeded, purged);
	return purged;
}

static void start_period(u64 now)
{
	state.purged /= 2;
	WRITE_ONCE(state.period_start, now);
	state.unneeded = zone.dirty;
	if (zone.stay_mapped) {
		WRITE_ONCE(zone.stay_mapped, false);
		state.unwanted = 0;
		purge_tails();
		state.unneeded = min(state.unneeded, zone.dirty);
	}
}

/* Needs no lock. */
static inline bool period_is_over(void)
{
	return (READ_ONCE(zone.dirty) > KEPT_PAGES ||
		READ_ONCE(zone.stay_mapped)) &&
	       os_time() - READ_ONCE(state.period_start) >= DECAY_PERIOD;
}

static void decay(void)
{
	shrink_reserve(state.unneeded);
	state.overdue = state.unneeded;
	start_period(os_time());
}

static unsigned int shortest_to_purge(void)
{
	if (state.overdue)
		return 1;
	return excess() > SLACK ? MIN_PURGE : 2 * BLOCK_PAGES;
}

/* A block more than the allowance, so that whole blocks can go. */
static void schedule_piece(size_t pages)
{
	state.overdue = min(state.overdue, excess());
	if (state.overdue ||
	    (excess() > BLOCK_PAGES && run_dirty_fits(shortest_to_purge())))
		WRITE_ONCE(state.piece, max3(state.piece, pages, PIECE));
}

/*
 * Dirty pages that could not serve a request make room for it. A purge takes a
 * whole block, so the reserve waits until it owes one.
 */
static size_t replace_dirty(size_t useless, size_t fresh_pages)
{
	size_t spare = zone.dirty - min(zone.dirty, always_kept());
	size_t owed = min(state.owed + useless, spare);
	size_t wanted =
		max(min(excess(), fresh_pages), ALIGN_DOWN(owed, BLOCK_PAGES));

	state.owed = owed - min(owed, wanted);
	return purge_pages(wanted, 1, SIZE_MAX);
}

void reclaim_after_alloc(size_t fresh_pages)
{
	size_t growth = zone.used - min(zone.used, state.peak);
	size_t again =
		min(fresh_pages - min(fresh_pages, growth), state.purged);

	state.peak += growth;
	state.any_taken = true;
	state.purged -= again;
	if (again)
		grow_reserve(again);
	state.unneeded = min(state.unneeded, zone.dirty);
	if (fresh_pages)
		replace_dirty(fresh_pages - again, fresh_pages);
	schedule_piece(0);
}

void reclaim_after_free(struct run *run, size_t pages)
{
	note_purged(purge_mapping(run));
	state.unneeded = min(state.unneeded, zone.dirty);
	schedule_piece(pages);
}

size_t reclaim_for_mapping(size_t size, bool will_fill)
{
	size_t pages = size / PAGE_SIZE;

	spin_lock(&zone.lock);
	pages = replace_dirty(will_fill ? pages : 0, pages);
	spin_unlock(&zone.lock);
	return pages * PAGE_SIZE;
}

static noinline void reclaim_piece(void)
{
	size_t piece, purged;

	spin_lock(&zone.lock);
	if (period_is_over()) {
		decay();
		schedule_piece(0);
	}
	piece = min(state.piece, excess());
	WRITE_ONCE(state.piece, 0);
	purged = purge_pages(piece, shortest_to_purge(), PIECE / MIN_PURGE);
	state.overdue -= min(state.overdue, purged);
	schedule_piece(0);
	spin_unlock(&zone.lock);
}

void reclaim_some(void)
{
	if (unlikely(READ_ONCE(state.piece) || period_is_over()))
		reclaim_piece();
}

size_t reclaim_all(void)
{
	size_t pages;

	spin_lock(&zone.lock);
	WRITE_ONCE(state.reserve, 0);
	state.purged = 0;
	pages = purge_all();
	spin_unlock(&zone.lock);
	return pages * PAGE_SIZE;
}

bool reclaim_unneeded(void)
{
	bool any_taken;

	spin_lock(&zone.lock);
	any_taken = state.any_taken;
	state.any_taken = false;
	shrink_reserve(state.unneeded);
	purge_pages(state.unneeded, 1, SIZE_MAX);
	start_period(os_time());
	spin_unlock(&zone.lock);
	return any_taken;
}

bool reclaim_is_possible(void)
{
	return READ_ONCE(zone.dirty) > KEPT_PAGES / 2;
}

bool reclaim_has_plenty(void)
{
	return READ_ONCE(zone.dirty) > always_kept();
}

bool reclaim_keeps_rounds(void)
{
	return READ_ONCE(zone.dirty) > 2 * READ_ONCE(zone.used) + KEPT_PAGES;
}

void reclaim_forget_rounds(void)
{
	spin_lock(&zone.lock);
	WRITE_ONCE(state.reserve, 0);
	state.purged = 0;
	state.unwanted = 4 * state.peak;
	WRITE_ONCE(zone.stay_mapped, true);
	schedule_piece(0);
	spin_unlock(&zone.lock);
}

void reclaim_set_limit(size_t bytes)
{
	WRITE_ONCE(state.limit,
		   DIV_ROUND_UP(min_t(size_t, bytes, LONG_MAX), PAGE_SIZE));
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Decides when free pages go back to the kernel.
 *
 * A freed page is dirty: it stays resident, and is the first to be reused.
 * Dirty pages are kept up to an allowance, which is a few pageblocks and a
 * share of the pages in use. The call that frees more than that sheds the
 * excess.
 *
 * In each period of DECAY_SECONDS, the first piece that is shed is purged
 * outright. A compiler that frees its syntax tree then has a lower peak, and a
 * loop refaults for 1% of its time at most. The rest is made lazy: the kernel
 * takes those pages if it is short of memory, and otherwise reusing them costs
 * nothing.
 *
 * Lazy pages are purged once they have gone unused for a whole period. They are
 * also purged when a request that they cannot serve takes clean pages, so that
 * they do not add to the peak.
 */
#include "../os/os.h"
#include "address_space.h"
#include "decay.h"
#include "purge.h"

#define DECAY_PERIOD (DECAY_SECONDS * 1000000000ULL)

/* A piece is the most pages that one call gives back, unless it is a trim. */
#define PIECE_PAGES (SEGMENT_PAGES / 2)

/* The counts here are of pages. Writing them needs the zones' lock. */
static struct {
	/*
	 * A loop has earned this many dirty pages beyond the allowance, up to a
	 * piece.
	 */
	size_t grace;
	/* This many pages were shed, and have not been wanted again yet. */
	size_t shed;
	/* This many pages have stayed lazy all through the current period. */
	size_t unused;
	/*
	 * This many pages stayed lazy all through the last period, and are
	 * still to be purged.
	 */
	size_t overdue;
	/* The current period may still purge this many dirty pages outright. */
	size_t outright;
	/* At most this many lazy pages may keep their address space. */
	size_t spare;
	u64 period_end;
	bool any_taken;
	/* This is ASHLAR_LIMIT, or 0 if there is none. */
	size_t limit;
	atomic_long_t mapped_bytes;
} decay;

/* Returns how far @pages exceeds @bound, or 0. */
static size_t beyond(size_t pages, size_t bound)
{
	return pages - min(pages, bound);
}

static size_t lazy_pages(void)
{
	return beyond(READ_ONCE(zones.written), READ_ONCE(zones.dirty));
}

/* Cuts a count of free @pages down to what ASHLAR_LIMIT leaves room for. */
static size_t within_limit(size_t pages)
{
	size_t limit = READ_ONCE(decay.limit);
	size_t mapped = atomic_long_read(&decay.mapped_bytes) / PAGE_SIZE;

	return limit ? min(pages,
			   beyond(limit, READ_ONCE(zones.used) + mapped)) :
		       pages;
}

/* Returns how many dirty pages may be kept. */
static size_t allowance(void)
{
	return within_limit(KEPT_SIZE / PAGE_SIZE +
			    READ_ONCE(zones.used) / KEPT_SHARE);
}

/*
 * Calls @give until it has given back @wanted pages, or MAX_PURGES times.
 * Returns how many pages it gave.
 */
static size_t give_back(size_t (*give)(size_t wanted), size_t wanted)
{
	size_t given = 0, count = 1;

	for (int i = 0; i < MAX_PURGES && count && given < wanted; i++) {
		count = give(wanted - given);
		given += count;
	}
	decay.unused = min(decay.unused, lazy_pages());
	return given;
}

/*
 * Tells whether the heap is large enough to ask the kernel for its limit on
 * address space. The threshold is twice SMALL_HEAP, since some free pages may
 * suit no request.
 */
static bool may_read_limit(void)
{
	return READ_ONCE(zones.used) + READ_ONCE(zones.written) >=
	       2 * SMALL_HEAP / PAGE_SIZE;
}

/* A period that began with a small heap ends as soon as the limit may be read. */
static bool period_is_over(void)
{
	return os_time() >= READ_ONCE(decay.period_end) ||
	       (!READ_ONCE(decay.spare) && may_read_limit());
}

/* Takes the zones' lock, and starts a new period if the last one is @over. */
static void lock_in_period(bool over)
{
	u64 end = READ_ONCE(decay.period_end);
	size_t limit = over && may_read_limit() ? os_address_limit() : 0;
	u64 now = over ? os_time() : 0;

	spin_lock(&zones.lock);
	if (!over || end != decay.period_end)
		return;
	WRITE_ONCE(decay.period_end, now + DECAY_PERIOD);
	WRITE_ONCE(decay.overdue, decay.unused);
	decay.unused = lazy_pages();
	decay.outright = PIECE_PAGES;
	WRITE_ONCE(decay.spare, limit / LIMIT_SHARE / PAGE_SIZE);
}

/*
 * A program that wants pages again after they were shed is in a loop, and earns
 * grace.
 */
void decay_note_taken(size_t not_dirty)
{
	size_t again = min(not_dirty, decay.shed);

	decay.shed -= again;
	WRITE_ONCE(decay.grace,
		   min_t(size_t, decay.grace + again, PIECE_PAGES));
	decay.unused = min(decay.unused, lazy_pages());
	WRITE_ONCE(decay.overdue, min(decay.overdue, decay.unused));
	WRITE_ONCE(decay.any_taken, true);
}

static bool too_many_dirty(void)
{
	return READ_ONCE(zones.dirty) > allowance() + READ_ONCE(decay.grace);
}

/*
 * Purges the dirty pages beyond the allowance, or makes them lazy. Frees that
 * go on past the grace use it up, so a program that frees all it has is left
 * with none. Shedding two pageblocks more than the excess leaves time for whole
 * pageblocks to come free.
 */
static void shed_dirty(void)
{
	size_t kept = allowance(),
	       excess = beyond(zones.dirty, kept + decay.grace);
	size_t target, outright;

	WRITE_ONCE(decay.grace,
		   beyond(decay.grace, max(excess, KEPT_SIZE / PAGE_SIZE)));
	target = beyond(kept + decay.grace, 2 * PAGEBLOCK_PAGES);
	outright = min(beyond(zones.dirty, target), decay.outright);
	decay.shed = min_t(size_t, decay.shed + beyond(zones.dirty, target),
			   PIECE_PAGES);
	decay.outright -= outright;
	give_back(purge_some, outright);
	give_back(mark_some_lazy, beyond(zones.dirty, target));
}

void decay_after_free(void)
{
	if (!too_many_dirty() && lazy_pages() <= READ_ONCE(decay.spare))
		return;
	lock_in_period(period_is_over());
	if (too_many_dirty())
		shed_dirty();
	give_back(unmap_some, beyond(lazy_pages(), decay.spare));
	spin_unlock(&zones.lock);
}

void decay_make_room(size_t size)
{
	size_t kept = allowance() + READ_ONCE(zones.used) / GAP_SHARE;
	size_t excess = beyond(READ_ONCE(zones.written), within_limit(kept));
	size_t wanted = min(size / PAGE_SIZE, excess);

	if (!wanted)
		return;
	spin_lock(&zones.lock);
	wanted = beyond(wanted, give_back(purge_some,
					  min_t(size_t, wanted, PIECE_PAGES)));
	/*
	 * Keeping within the user's limit matters more than keeping this call
	 * short.
	 */
	for (size_t count = READ_ONCE(decay.limit); wanted && count;
	     wanted = beyond(wanted, count))
		count = purge_some(wanted);
	spin_unlock(&zones.lock);
}

static void purge_overdue(void)
{
	size_t wanted = min3(decay.overdue, lazy_pages(), (size_t)PIECE_PAGES);
	size_t given = give_back(purge_some, wanted);

	WRITE_ONCE(decay.overdue, given ? beyond(decay.overdue, given) : 0);
}

void decay_tick(void)
{
	bool new_period;

	if (likely(!lazy_pages()))
		return;
	new_period = period_is_over();
	if (!new_period && !READ_ONCE(decay.overdue))
		return;
	lock_in_period(new_period);
	purge_overdue();
	spin_unlock(&zones.lock);
}

bool decay_idle(void)
{
	bool any_taken;

	lock_in_period(period_is_over() || !READ_ONCE(decay.any_taken));
	any_taken = decay.any_taken;
	WRITE_ONCE(decay.any_taken, false);
	while (decay.overdue)
		purge_overdue();
	spin_unlock(&zones.lock);
	return any_taken;
}

size_t decay_all(void)
{
	size_t written, count = 1;

	spin_lock(&zones.lock);
	written = zones.written;
	purge_prepare_all();
	/*
	 * Other threads may free pages as fast as they go, so this loop counts
	 * them off.
	 */
	for (size_t left = zones.written; left && count;
	     left = beyond(left, count))
		count = purge_some(SEGMENT_PAGES);
	decay.unused = 0;
	spin_unlock(&zones.lock);
	return written * PAGE_SIZE;
}

bool decay_is_pending(void)
{
	return READ_ONCE(zones.written) > PAGEBLOCK_PAGES / 2;
}

void decay_set_limit(size_t bytes)
{
	WRITE_ONCE(decay.limit,
		   DIV_ROUND_UP(min_t(size_t, bytes, LONG_MAX), PAGE_SIZE));
}

void decay_count_mapped(long bytes)
{
	atomic_long_add(bytes, &decay.mapped_bytes);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Going back in an arena, and what becomes of the memory that this frees.
 *
 * Time is counted in rewinds. Every so many there is a review, which gives back
 * what nobody has used since the one before. An arena that then has to grow
 * again was in a loop with a longer period: it waits twice that period in
 * future, so the loop stops calling the system.
 *
 * However long it waits, an arena leaves each rewind with at most twice the
 * chunks that it has had in use at once since the review before last.
 */
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "internal.h"
#include <core/base/shadow.h>

/* Rides out phases of uneven size, yet drops a lone peak within 16 rewinds. */
#define MIN_PATIENCE 8UL

/* Growing again once in this many rewinds costs nothing worth saving. */
#define MAX_PATIENCE 65536UL

/* Any two phases can take turns, though neither suits the other's chunks. */
#define RESERVE_FACTOR 2

enum {
	MARK_ARENA,
	MARK_CHUNK,
	MARK_FILL,
	MARK_CLEANUPS
};

void ashlar_arena_start_clock(struct ashlar_arena *arena)
{
	arena->decay.clock = 1;
	arena->decay.reviewed = 1;
	arena->decay.patience = MIN_PATIENCE;
}

static size_t discard_shared(struct ashlar_arena *arena, unsigned long keep)
{
	unsigned long peak = max(arena->peak, arena->recent_peak);

	keep = ALIGN(keep, ARENA_UNIT);
	peak = max(keep, ALIGN(peak, ARENA_UNIT));
	if (peak > keep)
		ashlar_home_unmap((void *)keep, peak - keep, true);
	WRITE_ONCE(arena->peak, keep);
	return peak - keep;
}

/*
 * Gives back the pages above @keep in an arena of one chunk, and returns their
 * size. The cursor must have been recalled.
 */
static size_t discard_above(struct ashlar_arena *arena, unsigned long keep)
{
	size_t freed = arena->kind == ARENA_SHARED ?
			       discard_shared(arena, keep) :
			       ashlar_arena_cut(arena, keep);

	WRITE_ONCE(arena->recent_peak, arena->head.fill);
	arena_lend_cursor(arena);
	return freed;
}

/* Spares that suit no request would pile up until a review: the oldest go. */
static void bound_reserve(struct ashlar_arena *arena)
{
	size_t bound = RESERVE_FACTOR * max(arena->peak, arena->recent_peak);

	while (ashlar_arena_reserved(arena) > bound) {
		unsigned long oldest = ULONG_MAX;
		struct arena_chunk *chunk;

		for (chunk = arena->head.next; chunk; chunk = chunk->next)
			oldest = min(oldest, chunk->spare_since ?: ULONG_MAX);
		if (!ashlar_arena_prune(arena, oldest))
			break;
		ashlar_home_publish();
	}
}

static void review(struct ashlar_arena *arena)
{
	struct arena_decay *decay = &arena->decay;
	size_t freed;

	if (arena_grows(arena)) {
		freed = ashlar_arena_prune(arena, decay->reviewed);
		arena->peak = arena->recent_peak;
		arena->recent_peak = 0;
		bound_reserve(arena);
	} else {
		freed = discard_above(arena, arena->recent_peak);
	}
	if (freed) {
		decay->released = decay->reviewed > decay->patience ?
					  decay->reviewed - decay->patience :
					  1;
		ashlar_home_publish();
	}
	decay->reviewed = decay->clock;
}

static void tick(struct ashlar_arena *arena)
{
	struct arena_decay *decay = &arena->decay;

	if (arena->kind == ARENA_SHARED)
		decay->grew = arena->recent_peak > arena->peak;
	else if (unlikely(decay->grew) && arena_grows(arena))
		bound_reserve(arena);
	if (unlikely(decay->grew && decay->released)) {
		unsigned long period = decay->clock - decay->released;

		decay->patience = period < MAX_PATIENCE ? 2 * period :
							  MIN_PATIENCE;
		decay->released = 0;
	}
	decay->grew = false;
	if (unlikely(decay->clock - decay->reviewed >= decay->patience))
		review(arena);
}

static void chunk_rewind(struct ashlar_arena *arena, struct arena_chunk *chunk,
			 unsigned long fill)
{
	/* It is lower if an allocation from before the mark has shrunk. */
	if (chunk->fill <= fill)
		return;
	if (arena->shadowed)
		ashlar_shadow((void *)fill, chunk->fill - fill,
			      ASHLAR_ACCESS_FREED);
	if (unlikely(arena->scrubs))
		memset((void *)fill, 0, chunk->fill - fill);
	WRITE_ONCE(chunk->fill, fill);
}

static void rewind_to(struct ashlar_arena *arena, struct arena_chunk *target,
		      unsigned long fill, size_t cleanups)
{
	struct arena_chunk *chunk = target;

	if (unlikely(arena->cleanups))
		ashlar_arena_run_cleanups(arena, cleanups);
	arena_recall_cursor(arena);
	if (arena_grows(arena)) {
		arena->recent_peak =
			max_t(size_t, arena->recent_peak, arena->active->depth);
	} else {
		/* Scrubbing what was loaded would make a copy of every page. */
		if (fill - (unsigned long)arena < arena->loaded)
			ashlar_arena_cut(arena, fill);
		arena_note_peak(arena, target->fill);
	}
	arena->decay.clock++;

	chunk_rewind(arena, target, fill);
	while (chunk != arena->active) {
		chunk = chunk->next;
		chunk_rewind(arena, chunk, chunk_start(chunk));
		if (!chunk->spare_since)
			chunk->spare_since = arena->decay.clock;
	}
	WRITE_ONCE(arena->active, target);
	arena->marked = target;
	arena_lend_cursor(arena);

	if (arena->kind != ARENA_BUFFER)
		tick(arena);
}

struct ashlar_mark ashlar_arena_mark(struct ashlar_arena *arena)
{
	struct ashlar_mark mark = {};

	arena_recall_cursor(arena);
	arena->marked = arena->active;
	mark.opaque[MARK_ARENA] = (uintptr_t)arena;
	mark.opaque[MARK_CHUNK] = (uintptr_t)arena->active;
	mark.opaque[MARK_FILL] = arena->active->fill;
	mark.opaque[MARK_CLEANUPS] = cleanups_count(arena->cleanups);
	return mark;
}

/* The chunk of a stale mark may be gone, so look before following it. */
static struct arena_chunk *chunk_of_mark(struct ashlar_arena *arena,
					 const struct ashlar_mark *mark)
{
	struct arena_chunk *chunk = arena->marked;

	if (mark->opaque[MARK_ARENA] != (uintptr_t)arena)
		return NULL;
	if (mark->opaque[MARK_CHUNK] != (uintptr_t)chunk) {
		chunk = &arena->head;
		while (chunk && mark->opaque[MARK_CHUNK] != (uintptr_t)chunk)
			chunk = chunk->next;
	}
	if (!chunk || chunk->spare_since)
		return NULL;
	return chunk;
}

void ashlar_arena_rewind(struct ashlar_arena *arena, struct ashlar_mark mark)
{
	struct arena_chunk *chunk = chunk_of_mark(arena, &mark);

	if (chunk)
		rewind_to(arena, chunk, mark.opaque[MARK_FILL],
			  mark.opaque[MARK_CLEANUPS]);
	else
		ashlar_home_misuse("rewind to a stale or foreign mark", arena);
}

void ashlar_arena_reset(struct ashlar_arena *arena)
{
	rewind_to(arena, &arena->head, arena_floor(arena), 0);
}

size_t ashlar_arena_trim(struct ashlar_arena *arena)
{
	size_t freed;

	arena_recall_cursor(arena);
	if (arena->kind == ARENA_SHARED || arena->kind == ARENA_SAVABLE)
		freed = discard_above(arena, arena->head.fill);
	else
		freed = ashlar_arena_prune(arena, ULONG_MAX);
	if (freed)
		ashlar_home_publish();
	return freed;
}

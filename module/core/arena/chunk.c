// SPDX-License-Identifier: GPL-2.0 OR MIT
/* An arena's list of chunks: finding room in it, growing it, pruning it. */
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/gfp.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "internal.h"
#include <core/base/gfp.h>
#include <core/base/limit.h>
#include <core/base/shadow.h>

/*
 * A spare over this many times the size of a new chunk is skipped. Otherwise a
 * few small allocations would keep a huge chunk in use for ever.
 */
#define OVERSIZE_FACTOR 4

/*
 * Concurrent arenas bypass the heap, whose locks a signal handler must not
 * meet, and so charge the limit themselves, for whole pages.
 */
static void *chunk_map(struct ashlar_arena *arena, size_t size)
{
	gfp_t gfp = arena->gfp | __GFP_NOWARN;
	void *start;

	if (arena->kind == ARENA_EXCLUSIVE)
		return ashlar_arena_host_alloc(size, gfp);
	size = ALIGN(size, ARENA_UNIT);
	if (!ashlar_gfp_valid(gfp) || !ashlar_charge_gfp(size, gfp))
		return NULL;
	start = ashlar_settle(size, ashlar_home_chunk_map(size, gfp));
	if (start)
		ashlar_arena_host_mapped(arena, start, size);
	return start;
}

static void chunk_unmap(struct ashlar_arena *arena, void *start, size_t size)
{
	if (arena->kind == ARENA_EXCLUSIVE) {
		ashlar_arena_host_free(start, size);
	} else {
		ashlar_arena_host_unmapped(arena, start, size);
		ashlar_home_chunk_unmap(start, size);
		ashlar_uncharge(ALIGN(size, ARENA_UNIT));
	}
}

static size_t chunk_size(const struct arena_chunk *chunk)
{
	return chunk->end - (unsigned long)chunk;
}

static void *chunk_carve(const struct ashlar_arena *arena,
			 struct arena_chunk *chunk, size_t size, size_t align)
{
	unsigned long fill;
	size_t padding;

	do {
		fill = READ_ONCE(chunk->fill);
		padding = -fill & (align - 1);
		if (padding + size > chunk->end - fill)
			return NULL;
	} while (!chunk_move_fill(arena, chunk, fill, fill + padding + size));
	return (void *)(fill + padding);
}

/*
 * Makes a chunk to follow @last, of @want bytes if the limit and the system
 * allow, and of no less than @need.
 */
static struct arena_chunk *chunk_create(struct ashlar_arena *arena,
					const struct arena_chunk *last,
					size_t need, size_t want)
{
	size_t size = min(want, arena->limit - last->total);
	struct arena_chunk *chunk;

	size = ALIGN_DOWN(size, ARENA_ALIGN);
	if (size < need)
		return NULL;
	for (;;) {
		chunk = chunk_map(arena, size);
		if (chunk)
			break;
		if (size <= ALIGN(need, ARENA_UNIT))
			return NULL;
		size = ALIGN(max(size / 2, need), ARENA_UNIT);
	}

	chunk->next = NULL;
	chunk->fill = chunk_start(chunk);
	chunk->end = (unsigned long)chunk + size;
	chunk->total = last->total + size;
	chunk->depth = 0;
	chunk->spare_since = 0;
	ashlar_shadow(chunk + 1, size - sizeof(*chunk), ASHLAR_ACCESS_REDZONE);
	ashlar_home_roots(chunk, size, true);
	return chunk;
}

static void chunk_destroy(struct ashlar_arena *arena, struct arena_chunk *chunk)
{
	ashlar_home_roots(chunk, chunk_size(chunk), false);
	/* The next arena may get this memory. */
	if (unlikely(arena->scrubs) && arena->kind == ARENA_EXCLUSIVE)
		memset(chunk + 1, 0, chunk->fill - chunk_start(chunk));
	ashlar_shadow(chunk, chunk_size(chunk), ASHLAR_ACCESS_OPEN);
	chunk_unmap(arena, chunk, chunk_size(chunk));
}

/* Makes @chunk the current one, unless another user has gone further. */
static void advance_to(struct ashlar_arena *arena, struct arena_chunk *chunk)
{
	struct arena_chunk *active;

	WRITE_ONCE(chunk->spare_since, 0);
	while ((active = arena_active(arena))->total < chunk->total) {
		WRITE_ONCE(chunk->depth,
			   READ_ONCE(active->depth) + chunk_size(chunk));
		/* The cmpxchg pairs with arena_active(). */
		if (!arena->concurrent)
			WRITE_ONCE(arena->active, chunk);
		else if (try_cmpxchg(&arena->active, &active, chunk))
			break;
	}
}

static size_t next_chunk_size(const struct arena_chunk *chunk, size_t need)
{
	size_t size = arena_growth(READ_ONCE(chunk->depth));

	return ALIGN(max(size, need), ARENA_UNIT);
}

/* Allocates from the first chunk after @chunk that suits, or from a new one. */
static void *find_room(struct ashlar_arena *arena, struct arena_chunk *chunk,
		       size_t size, size_t align)
{
	size_t need = sizeof(*chunk) + ALIGN(size, ARENA_ALIGN) +
		      ALIGN_DOWN(align - 1, ARENA_ALIGN);
	size_t want = next_chunk_size(chunk, need);
	struct arena_chunk *next;
	void *p = NULL;

	while (!p) {
		next = chunk_next(chunk);
		if (next) {
			chunk = next;
			if (!READ_ONCE(chunk->spare_since) ||
			    chunk_size(chunk) / OVERSIZE_FACTOR <= want)
				p = chunk_carve(arena, chunk, size, align);
			continue;
		}

		/* A request that has passed a spare's size may well go on growing. */
		if (READ_ONCE(chunk->spare_since) && chunk_size(chunk) < need)
			want = max(want, ALIGN(need + need / GROWTH_DIVISOR,
					       ARENA_UNIT));
		next = chunk_create(arena, chunk, need, want);
		if (!next) {
			if (chunk_next(chunk))
				continue;
			return NULL;
		}
		/* Before others see it, or they could starve a large request. */
		p = chunk_carve(arena, next, size, align);
		/* Pairs with chunk_next(). It also confirms next->total. */
		if (cmpxchg(&chunk->next, NULL, next)) {
			chunk_destroy(arena, next);
			p = NULL;
			continue;
		}
		WRITE_ONCE(arena->decay.grew, true);
		chunk = next;
	}
	advance_to(arena, chunk);
	return p;
}

/*
 * The last resort: the ends of earlier chunks, and oversized spares. Chunks
 * before the latest mark are out of bounds, as rewinding would not reach them.
 */
static void *scavenge(struct ashlar_arena *arena, size_t size, size_t align)
{
	struct arena_chunk *chunk;
	void *p;

	for (chunk = arena->marked; chunk; chunk = chunk_next(chunk)) {
		p = chunk_carve(arena, chunk, size, align);
		if (p) {
			advance_to(arena, chunk);
			return p;
		}
	}
	return NULL;
}

/* The cursor must have been recalled. */
void *ashlar_arena_carve(struct ashlar_arena *arena, size_t size, size_t align)
{
	struct arena_chunk *chunk = arena_active(arena);
	void *p;

	if (size > MAX_REQUEST || align > MAX_REQUEST)
		return NULL;
	p = chunk_carve(arena, chunk, size, align);
	if (!p && arena->kind == ARENA_SAVABLE &&
	    ashlar_arena_extend(arena, (-chunk->fill & (align - 1)) + size))
		p = chunk_carve(arena, chunk, size, align);
	if (p || !arena_grows(arena))
		return p;

	p = find_room(arena, chunk, size, align);
	if (arena->kind == ARENA_EXCLUSIVE) {
		if (!p && ashlar_arena_prune(arena, ULONG_MAX))
			p = find_room(arena, chunk, size, align);
		if (p && !arena->active->next)
			ashlar_home_publish();
	}
	return p ?: scavenge(arena, size, align);
}

/*
 * Frees the chunks that have been spares since the time @spare_by, and returns
 * their size. Needs the arena to itself.
 */
size_t ashlar_arena_prune(struct ashlar_arena *arena, unsigned long spare_by)
{
	struct arena_chunk *last = &arena->head, *chunk;
	size_t freed = 0;

	while ((chunk = last->next)) {
		if (!chunk->spare_since || chunk->spare_since > spare_by) {
			WRITE_ONCE(chunk->total, chunk->total - freed);
			last = chunk;
			continue;
		}
		WRITE_ONCE(last->next, chunk->next);
		ashlar_arena_host_sync();
		freed += chunk_size(chunk);
		chunk_destroy(arena, chunk);
	}
	return freed;
}

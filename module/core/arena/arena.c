// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Arenas: their life, allocation and figures. internal.h has the design. */
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/gfp.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/string.h>

#include "internal.h"
#include <core/base/gfp.h>
#include <core/base/shadow.h>

/*
 * Processes can only share what was mapped before they parted, so a shared
 * arena starts with all the address space that it will ever have. This is more
 * than most machines have memory.
 */
#define SHARED_RESERVATION (256UL * SZ_1G)

/* Each is a mapping: this leaves the program three quarters of Linux's 65,530. */
#define MAX_SHARED_ARENAS 16384

/* Checkers track memory in granules of 8 bytes; a red zone takes one more. */
#define SHADOW_GRANULE 8UL

static_assert(offsetof(struct ashlar_arena, cursor) == 0);
static_assert(offsetof(struct ashlar_arena, head) +
		      sizeof(struct arena_chunk) ==
	      sizeof(struct ashlar_arena));
static_assert(sizeof(struct ashlar_arena) + 2 * ARENA_ALIGN <=
	      ASHLAR_ARENA_OVERHEAD);

static bool flags_valid(unsigned int flags)
{
	if ((flags & ASHLAR_ARENA_SHARED) && !ashlar_home_shares)
		return false;
	return !(flags & ~(ASHLAR_ARENA_CONCURRENT | ASHLAR_ARENA_SHARED));
}

/* What lies behind the structure in @size bytes becomes the head's room. */
static void arena_init(struct ashlar_arena *arena, size_t size,
		       enum arena_kind kind, unsigned int flags, gfp_t gfp)
{
	memset(arena, 0, sizeof(*arena));
	arena->active = &arena->head;
	arena->marked = &arena->head;
	arena->limit = SIZE_MAX;
	arena->size = size;
	arena->gfp = gfp & ~__GFP_ZERO;
	arena->kind = kind;
	arena->zeroes = !!(gfp & __GFP_ZERO);
	/* A checker would not learn what other processes allocate. */
	arena->shadowed = ASHLAR_SHADOWED && !(flags & ASHLAR_ARENA_SHARED);
	arena->lends = !flags && !arena->zeroes && !arena->shadowed;
	/* Old pointers would hide leaks, unless they are in closed memory. */
	arena->scrubs = kind != ARENA_BUFFER && !arena->shadowed &&
			ashlar_home_seeks_leaks();
	arena->head.fill = chunk_start(&arena->head);
	arena->head.end = (unsigned long)arena + size;
	ashlar_arena_start_clock(arena);
	arena_lend_cursor(arena);
}

/*
 * Shared arenas together leave the program as much address space as they take.
 * The nth gets at most an nth of what that still allows, so many can follow.
 */
static void *map_shared(size_t *size, gfp_t gfp)
{
	size_t taken, nth = ashlar_arena_host_shared(&taken) + 1;

	if (nth > MAX_SHARED_ARENAS)
		return NULL;
	for (*size = SHARED_RESERVATION; *size >= SZ_64K; *size /= 2) {
		size_t trial = taken + 2 * nth * *size;
		void *start = ashlar_home_map(trial, true, gfp);

		if (start) {
			/* All of it: strict overcommit charges for the whole. */
			ashlar_home_unmap(start, trial, false);
			return ashlar_home_map(*size, true, gfp);
		}
	}
	return NULL;
}

static void arena_free(struct ashlar_arena *arena)
{
	if (arena->kind == ARENA_SHARED)
		ashlar_home_unmap(arena, arena->size, false);
	else
		ashlar_arena_host_free(arena, arena->size);
}

struct ashlar_arena *ashlar_arena_create(const char *name, unsigned int flags,
					 ashlar_gfp_t gfp)
{
	size_t size = sizeof(struct ashlar_arena);
	struct ashlar_arena *arena;
	enum arena_kind kind;

	if (!name || !flags_valid(flags) || !ashlar_gfp_valid(gfp))
		return ashlar_home_fail(EINVAL);

	if (flags & ASHLAR_ARENA_SHARED) {
		kind = ARENA_SHARED;
		arena = map_shared(&size, gfp);
	} else {
		kind = flags ? ARENA_CONCURRENT : ARENA_EXCLUSIVE;
		arena = ashlar_arena_host_alloc(size, gfp);
	}
	if (!arena)
		return ashlar_home_fail(ENOMEM);

	arena_init(arena, size, kind, flags, gfp);
	if (!ashlar_arena_host_add(arena, name)) {
		arena_free(arena);
		return ashlar_home_fail(ENOMEM);
	}
	return arena;
}

struct ashlar_arena *ashlar_arena_create_in(void *buffer, size_t size,
					    unsigned int flags)
{
	size_t padding = -(unsigned long)buffer & (ARENA_ALIGN - 1);
	struct ashlar_arena *arena;

	if (!buffer || !flags_valid(flags) || size < padding + sizeof(*arena) ||
	    size > ULONG_MAX - (unsigned long)buffer)
		return ashlar_home_fail(EINVAL);

	arena = buffer + padding;
	size = ALIGN_DOWN(size - padding, ARENA_ALIGN);
	arena_init(arena, size, ARENA_BUFFER, flags, 0);
	if (arena->shadowed)
		ashlar_shadow(arena + 1, size - sizeof(*arena),
			      ASHLAR_ACCESS_REDZONE);
	return arena;
}

void ashlar_arena_destroy(struct ashlar_arena *arena)
{
	struct arena_chunk *chunk;

	if (!arena)
		return;
	if (arena->kind == ARENA_BUFFER) {
		if (arena->shadowed)
			ashlar_shadow(arena, arena->size, ASHLAR_ACCESS_OPEN);
		return;
	}

	ashlar_arena_host_remove(arena);
	arena_recall_cursor(arena);
	for (chunk = arena->head.next; chunk; chunk = chunk->next)
		chunk->spare_since = arena->decay.clock;
	ashlar_arena_prune(arena, ULONG_MAX);
	arena_free(arena);
	ashlar_home_publish();
}

/* An arena that cannot grow is limited by moving the end of its only chunk. */
static int limit_head(struct ashlar_arena *arena, size_t bytes)
{
	size_t room = min(bytes, arena->size - sizeof(*arena));
	unsigned long end =
		chunk_start(&arena->head) + ALIGN_DOWN(room, ARENA_ALIGN);

	arena_recall_cursor(arena);
	if (arena->head.fill > end)
		return -EBUSY;
	WRITE_ONCE(arena->head.end, end);
	arena_lend_cursor(arena);
	return 0;
}

int ashlar_arena_set_limit(struct ashlar_arena *arena, size_t bytes)
{
	if (!bytes)
		bytes = SIZE_MAX;
	if (ashlar_arena_reserved(arena) > bytes)
		ashlar_arena_trim(arena);
	if (!arena_grows(arena))
		return limit_head(arena, bytes);
	if (ashlar_arena_reserved(arena) > bytes)
		return -EBUSY;
	arena->limit = bytes;
	return 0;
}

/* The room that @size bytes take. An impossible size stays impossible. */
static size_t footprint(const struct ashlar_arena *arena, size_t size)
{
	if (!ASHLAR_SHADOWED || !arena->shadowed || !size)
		return size;
	return ALIGN(min(size, SIZE_MAX / 2), SHADOW_GRANULE) + SHADOW_GRANULE;
}

/* Opens @size bytes at @p, and closes the rest of their footprint. */
static void shadow_allocation(struct ashlar_arena *arena, void *p, size_t size)
{
	if (!ASHLAR_SHADOWED || !arena->shadowed || !size)
		return;
	ashlar_shadow(p + ALIGN_DOWN(size, SHADOW_GRANULE),
		      footprint(arena, size) - ALIGN_DOWN(size, SHADOW_GRANULE),
		      ASHLAR_ACCESS_REDZONE);
	ashlar_shadow(p, size, ASHLAR_ACCESS_OPEN);
}

/* Other arenas show a leak checker each chunk as they get it. */
static void show_shared(struct ashlar_arena *arena, void *end)
{
	if (unlikely(arena->scrubs) && arena->kind == ARENA_SHARED)
		ashlar_arena_host_roots(arena, end - (void *)arena);
}

void *ashlar_arena_alloc_slow(struct ashlar_arena *arena, size_t size,
			      size_t align)
{
	void *p;

	if (align & (align - 1))
		return ashlar_home_fail(EINVAL);
	if (!align)
		align = ARENA_ALIGN;

	arena_recall_cursor(arena);
	/* Footprints are whole granules, so under a checker all are aligned. */
	p = ashlar_arena_carve(arena, footprint(arena, size), align);
	arena_lend_cursor(arena);
	if (!p)
		return ashlar_home_fail(ENOMEM);

	shadow_allocation(arena, p, size);
	show_shared(arena, p + size);
	if (arena->zeroes)
		memset(p, 0, size);
	return p;
}

void *ashlar_arena_zalloc(struct ashlar_arena *arena, size_t size, size_t align)
{
	void *p = ashlar_arena_alloc(arena, size, align);

	if (p && !arena->zeroes)
		memset(p, 0, size);
	return p;
}

void *ashlar_arena_zalloc_array(struct ashlar_arena *arena, size_t count,
				size_t size, size_t align)
{
	size_t bytes;

	if (check_mul_overflow(count, size, &bytes))
		return ashlar_home_fail(ENOMEM);
	return ashlar_arena_zalloc(arena, bytes, align);
}

int ashlar_arena_resize(struct ashlar_arena *arena, void *p, size_t old_size,
			size_t new_size)
{
	struct arena_chunk *chunk = arena_active(arena);
	unsigned long start = (unsigned long)p;
	unsigned long fill = start + footprint(arena, old_size);
	size_t room = footprint(arena, new_size);

	arena_recall_cursor(arena);
	if (READ_ONCE(chunk->fill) != fill || start < chunk_start(chunk) ||
	    start > fill)
		return -EBUSY;
	if (room > chunk->end - start)
		return -ENOMEM;

	if (arena->kind == ARENA_SHARED)
		ashlar_arena_note_peak(arena, fill);
	/* Now, because another user may have the bytes right after. */
	if (arena->shadowed && new_size < old_size) {
		ashlar_shadow(p + room, fill - start - room,
			      ASHLAR_ACCESS_FREED);
	}
	/* Pairs with chunk_carve(), for the bytes that change hands. */
	if (cmpxchg(&chunk->fill, fill, start + room) != fill) {
		shadow_allocation(arena, p, old_size);
		return -EBUSY;
	}
	arena_lend_cursor(arena);

	shadow_allocation(arena, p, new_size);
	show_shared(arena, p + new_size);
	if (arena->zeroes && new_size > old_size)
		memset(p + old_size, 0, new_size - old_size);
	return 0;
}

/* Reports peek at the cursor of an arena in use: any value of it will do. */
static __no_kcsan unsigned long peek_cursor(const struct ashlar_arena *arena)
{
	return arena->cursor.next;
}

size_t ashlar_arena_used(const struct ashlar_arena *arena)
{
	unsigned long cursor = peek_cursor(arena);
	const struct arena_chunk *chunk;
	size_t used = 0;

	for (chunk = &arena->head; chunk; chunk = chunk_next(chunk)) {
		unsigned long start = chunk_start(chunk);

		if (cursor >= start && cursor <= READ_ONCE(chunk->end))
			used += cursor - start;
		else
			used += READ_ONCE(chunk->fill) - start;
	}
	return used;
}

size_t ashlar_arena_reserved(const struct ashlar_arena *arena)
{
	const struct arena_chunk *chunk = &arena->head, *next;
	unsigned long end = READ_ONCE(chunk->end);

	if (arena->kind == ARENA_SHARED) {
		unsigned long peak = READ_ONCE(chunk->fill);

		peak = max(peak, READ_ONCE(arena->peak));
		peak = max(peak, READ_ONCE(arena->recent_peak));
		end = min(end, ALIGN(peak, ARENA_UNIT));
	}
	if (!arena_grows(arena))
		return end - chunk_start(chunk);

	while ((next = chunk_next(chunk)))
		chunk = next;
	return READ_ONCE(chunk->total);
}

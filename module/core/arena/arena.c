// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Making, limiting and destroying arenas. internal.h has the design. */
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/gfp.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "internal.h"
#include <core/base/gfp.h>
#include <core/base/shadow.h>
#include <core/base/tuning.h>

/*
 * Processes can only share what was mapped before they parted, so a shared
 * arena starts with all the address space that it will ever have. This is more
 * than most machines have memory.
 */
#define SHARED_RESERVATION (256UL * SZ_1G)

/* Each is a mapping: this leaves the program three quarters of Linux's 65,530. */
#define MAX_SHARED_ARENAS 16384

static_assert(offsetof(struct ashlar_arena, cursor) == 0);
static_assert(offsetof(struct ashlar_arena, head) +
		      sizeof(struct arena_chunk) ==
	      sizeof(struct ashlar_arena));
static_assert(sizeof(struct ashlar_arena) + 2 * ARENA_ALIGN <=
	      ASHLAR_ARENA_OVERHEAD);
static_assert(sizeof(struct ashlar_arena) <= SAVABLE_FLOOR);

static bool flags_valid(unsigned int flags)
{
	if ((flags & ASHLAR_ARENA_SHARED) && !SHARED_ARENAS)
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
	arena->concurrent = flags &
			    (ASHLAR_ARENA_CONCURRENT | ASHLAR_ARENA_SHARED);
	arena->shared = flags & ASHLAR_ARENA_SHARED;
	if (kind == ARENA_SAVABLE) {
		/* Then all is zeroed. Red zones would end up in what is saved. */
		arena->scrubs = true;
	} else {
		arena->zeroes = want_init_on_alloc(gfp);
		/* A checker would not learn what other processes allocate. */
		arena->shadowed = ASHLAR_SHADOWED && !arena->shared;
		/* Old pointers would hide leaks, unless their memory is closed. */
		arena->scrubs = kind != ARENA_BUFFER && !arena->shadowed &&
				(ashlar_home_roots(NULL, 0, false) ||
				 want_init_on_free());
	}
	arena->lends = !arena->concurrent && !arena->shadowed;
	arena->head.fill = arena_floor(arena);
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
	else if (arena->kind == ARENA_SAVABLE)
		ashlar_arena_unmap_range(arena);
	else
		ashlar_arena_host_free(arena, arena->size);
}

static bool arena_announce(struct ashlar_arena *arena, const char *name)
{
	if (!ashlar_arena_host_add(arena, name))
		return false;
	if (arena->kind == ARENA_SAVABLE)
		ashlar_home_roots(arena, arena->size, true);
	return true;
}

struct ashlar_arena *ashlar_arena_create(const char *name, unsigned int flags,
					 ashlar_gfp_t gfp)
{
	bool savable = flags == ASHLAR_ARENA_SAVABLE;
	size_t size = sizeof(struct ashlar_arena);
	struct ashlar_arena *arena;
	enum arena_kind kind;

	if (!name || !(savable || flags_valid(flags)) || !ashlar_gfp_valid(gfp))
		return ashlar_home_fail(EINVAL);

	if (savable) {
		kind = ARENA_SAVABLE;
		size = ARENA_UNIT;
		arena = ashlar_arena_map_range();
	} else if (flags & ASHLAR_ARENA_SHARED) {
		kind = ARENA_SHARED;
		arena = map_shared(&size, gfp);
	} else {
		kind = flags ? ARENA_CONCURRENT : ARENA_EXCLUSIVE;
		arena = ashlar_arena_host_alloc(size, gfp);
	}
	if (!arena)
		return ashlar_home_fail(ENOMEM);

	arena_init(arena, size, kind, flags, gfp);
	if (!arena_announce(arena, name)) {
		arena_free(arena);
		return ashlar_home_fail(ENOMEM);
	}
	return arena;
}

struct ashlar_arena *ashlar_arena_adopt(void *start, size_t extent,
					const char *name)
{
	struct ashlar_arena *arena = start;

	arena_init(arena, ALIGN(extent, ARENA_UNIT), ARENA_SAVABLE, 0,
		   GFP_KERNEL);
	arena->loaded = extent;
	arena->head.fill = (unsigned long)start + extent;
	arena_lend_cursor(arena);
	return arena_announce(arena, name) ? arena : ashlar_home_fail(ENOMEM);
}

long ashlar_arena_extent(const struct ashlar_arena *arena)
{
	if (arena->kind != ARENA_SAVABLE)
		return -EINVAL;
	if (arena->cleanups)
		return -EBUSY;
	return SAVABLE_FLOOR + ashlar_arena_used(arena);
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
	ashlar_arena_run_cleanups(arena, 0);
	if (arena->kind == ARENA_BUFFER) {
		if (arena->shadowed)
			ashlar_shadow(arena, arena->size, ASHLAR_ACCESS_OPEN);
		return;
	}

	ashlar_arena_host_remove(arena);
	if (arena->kind == ARENA_SAVABLE)
		ashlar_home_roots(arena, arena->size, false);
	arena_recall_cursor(arena);
	for (chunk = arena->head.next; chunk; chunk = chunk->next)
		chunk->spare_since = arena->decay.clock;
	ashlar_arena_prune(arena, ULONG_MAX);
	arena_free(arena);
	ashlar_home_publish();
}

/* An arena of one chunk is limited by moving the end of that. */
static int limit_head(struct ashlar_arena *arena, size_t bytes)
{
	unsigned long end = arena_head_end(arena, bytes);

	arena_recall_cursor(arena);
	if (arena->head.fill > end)
		return -EBUSY;
	arena->limit = bytes;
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

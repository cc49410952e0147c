// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Allocating and resizing: from the cursor if possible, or else from a chunk. */
#include <linux/align.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/string.h>

#include "internal.h"
#include <core/base/shadow.h>

/* Checkers track memory in granules of 8 bytes; a red zone takes one more. */
#define SHADOW_GRANULE 8UL

/* Up to this size, a few whole steps are zeroed sooner than memset() starts. */
#define SHORT_ZEROING 256
#define ZEROING_STEP 32

/* ashlar_arena_alloc()'s inline part, for any @align. Sets *@p if it succeeds. */
static __always_inline bool bump(struct ashlar_arena *arena, size_t size,
				 size_t align, void **p)
{
	struct ashlar_arena_cursor *at = &arena->cursor;
	/* Without a branch: callers differ in whether they pass 0. */
	unsigned long mask = align - 1 + (align == 0) * ARENA_ALIGN;
	unsigned long start = (at->next + mask) & ~mask;

	/* The limit keeps the distance from overflowing, wherever the cursor is. */
	if (unlikely((align & mask) | (size | mask) / (MAX_REQUEST + 1)))
		return false;
	if (unlikely(start + size - at->next >= at->end - at->next))
		return false;
	at->next = start + size;
	*p = (void *)start;
	return true;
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

/* Ends the life of all but the first @kept of the @size bytes at @p. */
static void abandon(struct ashlar_arena *arena, void *p, size_t size,
		    size_t kept)
{
	size_t room = footprint(arena, kept);

	if (arena->shadowed) {
		ashlar_shadow(p + room, footprint(arena, size) - room,
			      ASHLAR_ACCESS_FREED);
		shadow_allocation(arena, p, kept);
	}
	if (arena->scrubs)
		memset(p + kept, 0, size - kept);
}

static noinline void *alloc_from_chunk(struct ashlar_arena *arena, size_t size,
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

void *ashlar_arena_alloc_slow(struct ashlar_arena *arena, size_t size,
			      size_t align)
{
	void *p;

	if (likely(bump(arena, size, align, &p)))
		return p;
	return alloc_from_chunk(arena, size, align);
}

static noinline void *zalloc_from_chunk(struct ashlar_arena *arena, size_t size,
					size_t align)
{
	void *p = alloc_from_chunk(arena, size, align);

	return p && !arena->zeroes ? memset(p, 0, size) : p;
}

void *ashlar_arena_zalloc(struct ashlar_arena *arena, size_t size, size_t align)
{
	size_t done = 0;
	void *p;

	if (unlikely(!bump(arena, size, align, &p)))
		return zalloc_from_chunk(arena, size, align);
	if (unlikely(size > SHORT_ZEROING ||
		     arena->cursor.end - (unsigned long)p < SHORT_ZEROING))
		return memset(p, 0, size);
	/* The room behind the allocation is nobody's yet. */
	do {
		__builtin_memset(p + done, 0, ZEROING_STEP);
		/* Or the compiler would make one call of the loop. */
		barrier();
		done += ZEROING_STEP;
	} while (done < size);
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
	if (room > chunk->end - start &&
	    !(arena->kind == ARENA_SAVABLE &&
	      ashlar_arena_extend(arena, room - old_size)))
		return -ENOMEM;

	if (!arena_grows(arena))
		arena_note_peak(arena, fill);
	/* Now, because another user may have the bytes right after. */
	if (arena->shadowed && new_size < old_size) {
		ashlar_shadow(p + room, fill - start - room,
			      ASHLAR_ACCESS_FREED);
	}
	if (!chunk_move_fill(arena, chunk, fill, start + room)) {
		shadow_allocation(arena, p, old_size);
		return -EBUSY;
	}
	if (arena->scrubs && !arena->concurrent && new_size < old_size)
		memset(p + new_size, 0, old_size - new_size);
	arena_lend_cursor(arena);

	shadow_allocation(arena, p, new_size);
	show_shared(arena, p + new_size);
	if (arena->zeroes && new_size > old_size)
		memset(p + old_size, 0, new_size - old_size);
	return 0;
}

static bool is_aligned(const void *p, size_t align)
{
	return !(align & (align - 1)) &&
	       IS_ALIGNED((unsigned long)p, align ?: ARENA_ALIGN);
}

static noinline void *realloc_slow(struct ashlar_arena *arena, void *p,
				   size_t old_size, size_t size, size_t align)
{
	void *moved;

	if (is_aligned(p, align)) {
		if (!ashlar_arena_resize(arena, p, old_size, size))
			return p;
		if (size <= old_size) {
			abandon(arena, p, old_size, size);
			return p;
		}
	}
	moved = alloc_from_chunk(arena, size, align);
	if (moved) {
		memcpy(moved, p, min(old_size, size));
		abandon(arena, p, old_size, 0);
	}
	return moved;
}

/* In parentheses, since the header has a macro that does the simple cases. */
void *(ashlar_arena_realloc)(struct ashlar_arena *arena, void *p,
			     size_t old_size, size_t size, size_t align)
{
	void *moved;

	if (unlikely(!p))
		return ashlar_arena_alloc_slow(arena, size, align);
	if (likely(size > old_size && !arena->scrubs &&
		   (unsigned long)p + old_size != arena->cursor.next &&
		   bump(arena, size, align, &moved)))
		return memcpy(moved, p, old_size);
	return realloc_slow(arena, p, old_size, size, align);
}

void *ashlar_arena_memdup(struct ashlar_arena *arena, const void *bytes,
			  size_t len)
{
	void *copy = ashlar_arena_alloc(arena, len, 0);

	return copy && len ? memcpy(copy, bytes, len) : copy;
}

char *ashlar_arena_strdup(struct ashlar_arena *arena, const char *text)
{
	size_t size;
	char *copy;

	if (!text)
		return ashlar_home_fail(EINVAL);
	size = strlen(text) + 1;
	copy = ashlar_arena_alloc(arena, size, 1);
	return copy ? memcpy(copy, text, size) : NULL;
}

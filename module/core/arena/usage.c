// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What an arena holds. Others may be allocating from it meanwhile. */
#include <linux/align.h>
#include <linux/minmax.h>

#include "internal.h"

/* Reports peek at the cursor of an arena in use: any value of it will do. */
static __no_kcsan unsigned long peek_cursor(const struct ashlar_arena *arena)
{
	return arena->cursor.next;
}

/* Returns the bytes allocated in @chunk, which begin at @start. */
static size_t chunk_used(const struct ashlar_arena *arena,
			 const struct arena_chunk *chunk, unsigned long *start)
{
	unsigned long cursor = peek_cursor(arena);

	*start = chunk == &arena->head ? arena_floor(arena) :
					 chunk_start(chunk);
	if (cursor >= *start && cursor <= READ_ONCE(chunk->end))
		return cursor - *start;
	return READ_ONCE(chunk->fill) - *start;
}

size_t ashlar_arena_used(const struct ashlar_arena *arena)
{
	const struct arena_chunk *chunk;
	unsigned long start;
	size_t used = 0;

	for (chunk = &arena->head; chunk; chunk = chunk_next(chunk))
		used += chunk_used(arena, chunk, &start);
	return used;
}

bool ashlar_arena_owns(const struct ashlar_arena *arena, const void *p)
{
	const struct arena_chunk *chunk;
	unsigned long start;

	for (chunk = &arena->head; chunk; chunk = chunk_next(chunk)) {
		size_t used = chunk_used(arena, chunk, &start);

		if ((unsigned long)p - start < used)
			return true;
	}
	return false;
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
		return end - arena_floor(arena);

	while ((next = chunk_next(chunk)))
		chunk = next;
	return READ_ONCE(chunk->total);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The memory of a savable arena: see savable.h. */
#include <linux/align.h>
#include <linux/kernel.h>
#include <linux/minmax.h>

#include "internal.h"

/* What was loaded is the system's to drop, so the limit leaves it out. */
static size_t charged(const struct ashlar_arena *arena)
{
	return arena->size - ALIGN(arena->loaded, ARENA_UNIT);
}

static void set_size(struct ashlar_arena *arena, size_t size)
{
	ashlar_home_roots(arena, size, true);
	ashlar_home_roots(arena, arena->size, false);
	arena->size = size;
	WRITE_ONCE(arena->head.end, arena_head_end(arena, arena->limit));
}

void *ashlar_arena_map_range(void)
{
	if (!ashlar_charge(ARENA_UNIT))
		return NULL;
	return ashlar_settle(ARENA_UNIT,
			     ashlar_home_resize_range(NULL, 0, ARENA_UNIT));
}

void ashlar_arena_unmap_range(struct ashlar_arena *arena)
{
	ashlar_uncharge(charged(arena));
	ashlar_home_resize_range(arena, arena->size, 0);
}

static bool grow_by(struct ashlar_arena *arena, size_t more)
{
	void *start;

	if (!ashlar_charge(more))
		return false;
	start = ashlar_home_resize_range(arena, arena->size,
					 arena->size + more);
	if (!ashlar_settle(more, start))
		return false;
	ashlar_arena_host_mapped(arena, (void *)arena + arena->size, more);
	set_size(arena, arena->size + more);
	return true;
}

/* Makes room for @bytes above the fill. The cursor must have been recalled. */
bool ashlar_arena_extend(struct ashlar_arena *arena, size_t bytes)
{
	size_t used = arena->head.fill - arena_floor(arena), need, more;

	if (bytes > MAX_REQUEST ||
	    used + bytes > ALIGN_DOWN(arena->limit, ARENA_ALIGN))
		return false;
	need = ALIGN(SAVABLE_FLOOR + used + bytes, ARENA_UNIT) - arena->size;
	more = min(arena_growth(charged(arena)), arena->limit - used);
	more = max(more, need);
	while (!grow_by(arena, ALIGN(more, ARENA_UNIT))) {
		if (more == need)
			return false;
		more = max(more / 2, need);
	}
	arena->decay.grew = true;
	ashlar_home_publish();
	return true;
}

/*
 * Unmaps the pages above the address @keep, and returns the room that has gone.
 * The cursor must have been recalled.
 */
size_t ashlar_arena_cut(struct ashlar_arena *arena, unsigned long keep)
{
	size_t extent = keep - (unsigned long)arena, before = charged(arena);
	size_t size = ALIGN(extent, ARENA_UNIT), old_size = arena->size;
	unsigned long end = arena->head.end;

	if (size > old_size)
		return 0;
	arena->loaded = min(arena->loaded, extent);
	if (size == old_size)
		return 0;
	set_size(arena, size);
	WRITE_ONCE(arena->head.fill, min(arena->head.fill, arena->head.end));
	ashlar_arena_host_unmapped(arena, (void *)arena + size,
				   old_size - size);
	ashlar_home_resize_range(arena, old_size, size);
	ashlar_uncharge(before - charged(arena));
	return end - arena->head.end;
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A savable arena is one range of addresses, which grows and shrinks at its
 * end. The arena's structure is at the start, and allocations begin at
 * SAVABLE_FLOOR. Every byte above that is allocated or zero.
 *
 * So the bytes from the floor to the fill are all there is to save. Whoever
 * puts them back at the same address can have a new structure made for them.
 */
#ifndef ASHLAR_CORE_ARENA_SAVABLE_H
#define ASHLAR_CORE_ARENA_SAVABLE_H

#include <ashlar/arena.h>

/* Saved arenas depend on this. */
#define SAVABLE_FLOOR 256UL

/*
 * Returns the bytes from the arena's address to its fill; or -EINVAL if it is
 * not savable, or -EBUSY if it has cleanups.
 */
long ashlar_arena_extent(const struct ashlar_arena *arena);

/*
 * Makes an arena of @extent saved bytes, mapped privately at @start and followed
 * by zeroes to the end of their page. On failure they are still the caller's.
 */
struct ashlar_arena *ashlar_arena_adopt(void *start, size_t extent,
					const char *name);

#endif /* ASHLAR_CORE_ARENA_SAVABLE_H */

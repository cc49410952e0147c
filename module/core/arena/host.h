/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What arenas need from their surroundings. The freestanding library has arenas
 * and no heap, so it implements all of this itself, and the charges of limit.h.
 */
#ifndef ASHLAR_CORE_ARENA_HOST_H
#define ASHLAR_CORE_ARENA_HOST_H

#include <core/base/limit.h>

struct ashlar_arena;

/*
 * Maps a chunk of a concurrent arena. It is private memory, as from
 * ashlar_home_map(), but need not be zeroed, and there may be millions of them.
 */
void *ashlar_home_chunk_map(size_t size, gfp_t gfp);
void ashlar_home_chunk_unmap(void *start, size_t size);

/*
 * Resizes the mapping of a savable arena where it is, and returns its start or
 * NULL. New bytes are zero, and shrinking never fails. A NULL @start asks for a
 * new mapping, with room to grow, where other processes have nothing.
 */
void *ashlar_home_resize_range(void *start, size_t old_size, size_t new_size);

/*
 * Adds a range to those in which a leak checker seeks pointers, or removes it.
 * Returns whether there is such a checker, which is all that a @size of 0 asks.
 */
bool ashlar_home_roots(const void *start, size_t size, bool add);

/* Where there is a heap, registry.c implements the rest. */
void *ashlar_arena_host_alloc(size_t size, gfp_t gfp);
void ashlar_arena_host_free(void *start, size_t size);

/* These two list an arena in the statistics, and take it out again. */
bool ashlar_arena_host_add(struct ashlar_arena *arena, const char *name);
void ashlar_arena_host_remove(struct ashlar_arena *arena);

/* These two tell the sampler of an arena's memory that is not from the heap. */
void ashlar_arena_host_mapped(struct ashlar_arena *arena, void *start,
			      size_t size);
void ashlar_arena_host_unmapped(struct ashlar_arena *arena, void *start,
				size_t size);

/* Waits until no report can be looking at a chunk that has been unlinked. */
void ashlar_arena_host_sync(void);

/* Returns the number of shared arenas, and their address space in @bytes. */
size_t ashlar_arena_host_shared(size_t *bytes);

/* Shows this process's leak checker the first @size bytes of a shared arena. */
void ashlar_arena_host_roots(struct ashlar_arena *arena, size_t size);

#endif /* ASHLAR_CORE_ARENA_HOST_H */

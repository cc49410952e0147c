/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arenas: many allocations that are freed together. */
#ifndef ASHLAR_ARENA_H
#define ASHLAR_ARENA_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

#define ASHLAR_ARENA_CONCURRENT 0x1U
#define ASHLAR_ARENA_SHARED 0x2U

/* The most that ashlar_arena_create_in() keeps of a buffer for itself. */
#define ASHLAR_ARENA_OVERHEAD 256

struct ashlar_arena;

/**
 * struct ashlar_mark - a point in an arena's life to go back to
 * @opaque: private
 */
struct ashlar_mark {
	uintptr_t opaque[4];
};

/*
 * Private, but compiled into users' programs: every arena starts with this.
 * @end is a multiple of 16. With @next == @end every call goes out of line.
 */
struct ashlar_arena_cursor {
	uintptr_t next;
	uintptr_t end;
};

/**
 * ashlar_arena_create() - make an arena that grows as needed
 * @name: what the statistics call it; up to %ASHLAR_NAME_MAX bytes are copied
 * @flags: 0 for one user at a time. %ASHLAR_ARENA_CONCURRENT lets threads,
 *	signal handlers and interrupts allocate at once, without locks.
 *	%ASHLAR_ARENA_SHARED, which the kernel refuses, extends that to the
 *	processes forked later.
 * @gfp: governs all growth: %GFP_ATOMIC for use in interrupts. With
 *	%ASHLAR_ZERO every allocation is zeroed.
 *
 * Context: Any that @gfp allows, but not a signal handler.
 * Return: The arena, or NULL (EINVAL, ENOMEM).
 */
ASHLAR_API struct ashlar_arena *ashlar_arena_create(const char *name,
						    unsigned int flags,
						    ashlar_gfp_t gfp);

/**
 * ashlar_arena_create_in() - make an arena inside the caller's memory
 * @buffer: of any alignment; it belongs to the arena until that is destroyed
 * @size: its length, of which the arena keeps up to %ASHLAR_ARENA_OVERHEAD
 * @flags: as for ashlar_arena_create(). For %ASHLAR_ARENA_SHARED, @buffer has
 *	to be a shared mapping.
 *
 * The arena never grows and never calls the system.
 *
 * Context: Any.
 * Return: The arena, or NULL (EINVAL) for bad flags or too small a buffer.
 */
ASHLAR_API struct ashlar_arena *ashlar_arena_create_in(void *buffer,
						       size_t size,
						       unsigned int flags);

/**
 * ashlar_arena_destroy() - free an arena and all that is in it
 * @arena: the arena, or NULL
 *
 * A shared arena lives on in the other processes.
 *
 * Context: As for its creation. Needs the arena to itself within the process.
 */
ASHLAR_API void ashlar_arena_destroy(struct ashlar_arena *arena);

/**
 * ashlar_arena_set_limit() - cap an arena's reserved bytes
 * @arena: the arena
 * @bytes: the limit, or 0 for none
 *
 * Context: As for ashlar_arena_rewind().
 * Return: 0, or -EBUSY if more than @bytes is in use; the old limit then stays.
 */
ASHLAR_API int ashlar_arena_set_limit(struct ashlar_arena *arena, size_t bytes);

/**
 * ashlar_arena_alloc_slow() - ashlar_arena_alloc() without the inline part
 * @arena: the arena
 * @size: in bytes
 * @align: a power of two, or 0 for 16
 *
 * For languages that cannot use an inline C function.
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The memory, or NULL (EINVAL, ENOMEM).
 */
ASHLAR_API void *ashlar_arena_alloc_slow(struct ashlar_arena *arena,
					 size_t size, size_t align);

/**
 * ashlar_arena_alloc() - allocate from an arena
 * @arena: the arena
 * @size: in bytes; 0 gives a pointer that need not be unique
 * @align: a power of two, or 0 for 16
 *
 * Context: Any that the arena's flags and gfp allow.
 * Return: The memory, or NULL (EINVAL, ENOMEM). The arena stays usable.
 */
static inline void *ashlar_arena_alloc(struct ashlar_arena *arena, size_t size,
				       size_t align)
{
	struct ashlar_arena_cursor *at = (struct ashlar_arena_cursor *)arena;
	uintptr_t mask = align ? align - 1 : 15;
	uintptr_t start = (at->next + mask) & ~mask;

	/* With a constant alignment of up to 16, only the last test is left. */
	if (__builtin_expect((align & mask) ||
				     (mask > 15 &&
				      (start < at->next || start > at->end)) ||
				     size >= at->end - start,
			     0))
		return ashlar_arena_alloc_slow(arena, size, align);
	at->next = start + size;
	/* Spares the caller its test for NULL. */
	if (!start)
		__builtin_unreachable();
	return (void *)start;
}

/**
 * ashlar_arena_zalloc() - allocate zeroed memory from an arena
 * @arena: the arena
 * @size: in bytes
 * @align: a power of two, or 0 for 16
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The memory, or NULL (EINVAL, ENOMEM).
 */
ASHLAR_API void *ashlar_arena_zalloc(struct ashlar_arena *arena, size_t size,
				     size_t align);

/**
 * ashlar_arena_alloc_array() - allocate an array from an arena
 * @arena: the arena
 * @count: the number of elements
 * @size: the size of one
 * @align: a power of two, or 0 for 16
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The memory, or NULL (EINVAL; ENOMEM, also if the product overflows).
 */
static inline void *ashlar_arena_alloc_array(struct ashlar_arena *arena,
					     size_t count, size_t size,
					     size_t align)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		bytes = ~(size_t)0;
	return ashlar_arena_alloc(arena, bytes, align);
}

/**
 * ashlar_arena_zalloc_array() - allocate a zeroed array from an arena
 * @arena: the arena
 * @count: the number of elements
 * @size: the size of one
 * @align: a power of two, or 0 for 16
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The memory, or NULL (EINVAL; ENOMEM, also if the product overflows).
 */
ASHLAR_API void *ashlar_arena_zalloc_array(struct ashlar_arena *arena,
					   size_t count, size_t size,
					   size_t align);

/**
 * ashlar_arena_resize() - grow, shrink or give back the last allocation
 * @arena: the arena
 * @p: the allocation, which stays where it is
 * @old_size: its present size
 * @new_size: the size wanted; 0 gives it back
 *
 * What grows after a mark is cut back by rewinding to that mark.
 *
 * Context: As for ashlar_arena_alloc().
 * Return: 0, -EBUSY if @p is not the last allocation, or -ENOMEM if there is no
 * room behind it. On failure nothing has changed.
 */
ASHLAR_API int ashlar_arena_resize(struct ashlar_arena *arena, void *p,
				   size_t old_size, size_t new_size);

/**
 * ashlar_arena_mark() - note how far an arena has come
 * @arena: the arena
 *
 * Context: Any. Needs the arena to itself.
 * Return: A mark, good until the arena is rewound past it, reset or destroyed.
 */
ASHLAR_API struct ashlar_mark ashlar_arena_mark(struct ashlar_arena *arena);

/**
 * ashlar_arena_rewind() - free all that was allocated after a mark
 * @arena: the arena
 * @mark: from ashlar_arena_mark() on this arena; it can be used again
 *
 * The arena keeps the memory for reuse, and gives it back once a number of
 * rewinds and resets have had no need for it.
 *
 * Context: As for the arena's creation. Needs the arena to itself.
 */
ASHLAR_API void ashlar_arena_rewind(struct ashlar_arena *arena,
				    struct ashlar_mark mark);

/**
 * ashlar_arena_reset() - free all that is in an arena
 * @arena: the arena
 *
 * Context: As for ashlar_arena_rewind().
 */
ASHLAR_API void ashlar_arena_reset(struct ashlar_arena *arena);

/**
 * ashlar_arena_trim() - give back at once what an arena keeps for reuse
 * @arena: the arena
 *
 * Context: As for ashlar_arena_rewind().
 * Return: The number of bytes by which its reserve has shrunk.
 */
ASHLAR_API size_t ashlar_arena_trim(struct ashlar_arena *arena);

/**
 * ashlar_arena_used() - how much is allocated from an arena
 * @arena: the arena
 *
 * Context: As for ashlar_arena_alloc().
 * Return: Bytes, with the padding for alignment.
 */
ASHLAR_API size_t ashlar_arena_used(const struct ashlar_arena *arena);

/**
 * ashlar_arena_reserved() - how much memory an arena holds
 * @arena: the arena
 *
 * Context: As for ashlar_arena_alloc().
 * Return: Bytes, used or not. Of a shared arena's address space, only the part
 * that has been handed out counts.
 */
ASHLAR_API size_t ashlar_arena_reserved(const struct ashlar_arena *arena);

ASHLAR_END_DECLS

#endif /* ASHLAR_ARENA_H */

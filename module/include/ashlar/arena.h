/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Arenas: many allocations that are freed together. */
#ifndef ASHLAR_ARENA_H
#define ASHLAR_ARENA_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

#define ASHLAR_ARENA_CONCURRENT 0x1U
#define ASHLAR_ARENA_SHARED 0x2U
#define ASHLAR_ARENA_SAVABLE 0x8U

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
 *	processes forked later. %ASHLAR_ARENA_SAVABLE, in user space and with
 *	neither of those, allows ashlar_arena_save().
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
 * @flags: as for ashlar_arena_create(), but not %ASHLAR_ARENA_SAVABLE. For
 *	%ASHLAR_ARENA_SHARED, @buffer has to be a shared mapping.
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
 * Runs its cleanups first. A shared arena lives on in the other processes.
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

/* Private, for the two macros below. Compilers zero a known size inline. */
static inline void *ashlar_arena_new_(struct ashlar_arena *arena, size_t count,
				      size_t size, size_t align)
{
	void *p = ashlar_arena_alloc_array(arena, count, size, align);

	return p ? __builtin_memset(p, 0, count * size) : p;
}

/**
 * ASHLAR_NEW() - allocate a zeroed object from an arena
 * @arena: the arena
 * @type: the object's type
 *
 * Context: As for ashlar_arena_alloc().
 * Return: A pointer to @type, or NULL (ENOMEM).
 */
#define ASHLAR_NEW(arena, type) ASHLAR_NEW_ARRAY(arena, type, 1)

/**
 * ASHLAR_NEW_ARRAY() - allocate a zeroed array from an arena
 * @arena: the arena
 * @type: an element's type
 * @n: the number of elements
 *
 * Context: As for ashlar_arena_alloc().
 * Return: A pointer to @type, or NULL (ENOMEM, also if the size overflows).
 */
#define ASHLAR_NEW_ARRAY(arena, type, n)                               \
	((__typeof__(type) *)ashlar_arena_new_(arena, n, sizeof(type), \
					       __alignof__(type)))

/**
 * ashlar_arena_memdup() - copy bytes into an arena
 * @arena: the arena
 * @bytes: what to copy; it may be NULL if @len is 0
 * @len: its length
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The copy, aligned to 16 bytes, or NULL (ENOMEM).
 */
ASHLAR_API void *ashlar_arena_memdup(struct ashlar_arena *arena,
				     const void *bytes, size_t len);

/**
 * ashlar_arena_strdup() - copy a string into an arena
 * @arena: the arena
 * @text: what to copy, up to and including its NUL
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The copy, or NULL (ENOMEM; EINVAL if @text is NULL).
 */
ASHLAR_API char *ashlar_arena_strdup(struct ashlar_arena *arena,
				     const char *text);

/**
 * ashlar_arena_printf() - format a string into an arena
 * @arena: the arena
 * @format: as for snprintf()
 * @...: what @format takes
 *
 * The freestanding library does not have this.
 *
 * Context: As for ashlar_arena_alloc() and snprintf().
 * Return: The string, or NULL (ENOMEM, or the error of snprintf()).
 */
__attribute__((__format__(__printf__, 2, 3))) ASHLAR_API char *
ashlar_arena_printf(struct ashlar_arena *arena, const char *format, ...);

/**
 * ashlar_arena_realloc() - resize an allocation, moving it if need be
 * @arena: the arena
 * @p: the allocation, or NULL to make one
 * @old_size: its present size
 * @size: the size wanted; 0 gives a pointer that need not be unique
 * @align: a power of two, or 0 for 16
 *
 * The last allocation grows where it is, if there is room. Any other is copied,
 * and its old bytes lie idle until a rewind, so grow by a factor. Shrinking moves
 * nothing that has the alignment. What grows after a mark counts as allocated
 * after it.
 *
 * Context: As for ashlar_arena_alloc().
 * Return: The allocation, or NULL (EINVAL, ENOMEM), which leaves @p as it was.
 */
ASHLAR_API void *ashlar_arena_realloc(struct ashlar_arena *arena, void *p,
				      size_t old_size, size_t size,
				      size_t align);

/* Private: what needs no copying is done inline. */
static inline void *ashlar_arena_realloc_(struct ashlar_arena *arena, void *p,
					  size_t old_size, size_t size,
					  size_t align)
{
	struct ashlar_arena_cursor *at = (struct ashlar_arena_cursor *)arena;
	uintptr_t start = (uintptr_t)p, mask = align ? align - 1 : 15;

	if (!p)
		return ashlar_arena_alloc(arena, size, align);
	if (start + old_size != at->next || size < old_size ||
	    size >= at->end - start || ((start | align) & mask))
		return ashlar_arena_realloc(arena, p, old_size, size, align);
	at->next = start + size;
	return p;
}

#define ashlar_arena_realloc(...) ashlar_arena_realloc_(__VA_ARGS__)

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
 * ashlar_arena_add_cleanup() - have a function called when memory is freed
 * @arena: the arena, which is not a shared one
 * @cleanup: called once: when the arena is rewound to an earlier mark, reset or
 *	destroyed
 * @data: its argument
 *
 * Cleanups run newest first, before any memory is freed. One may allocate from
 * the arena and add others, which then run too. It must not reset or destroy
 * the arena, or rewind it to a mark that it has not made itself.
 *
 * Context: As for ashlar_arena_alloc().
 * Return: 0, -EINVAL or -ENOMEM. After a failure @cleanup is never called.
 */
ASHLAR_API int ashlar_arena_add_cleanup(struct ashlar_arena *arena,
					void (*cleanup)(void *), void *data);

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
 * ashlar_arena_owns() - tell whether a pointer leads into an arena
 * @arena: the arena
 * @p: any pointer; it is not followed
 *
 * Context: As for ashlar_arena_alloc().
 * Return: Whether the byte at @p is among those that ashlar_arena_used() counts.
 */
ASHLAR_API bool ashlar_arena_owns(const struct ashlar_arena *arena,
				  const void *p);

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

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_ALLOC_H
#define ASHLAR_ALLOC_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

/**
 * ashlar_alloc() - allocate a block
 * @size: bytes wanted; 0 gives a unique pointer
 * @gfp: %ASHLAR_GFP, or in the kernel other gfp flags; %ASHLAR_ZERO may be
 *       or-ed in
 *
 * Context: Any but NMI and signal handlers. Sleeps if @gfp allows it.
 * Return: A block aligned to 16 bytes, or %NULL: %ENOMEM, or %EINVAL for
 * flags that are not served.
 */
ASHLAR_API void *ashlar_alloc(size_t size, ashlar_gfp_t gfp)
	ASHLAR_ALLOC_SIZE(1);

/**
 * ashlar_alloc_aligned() - allocate an aligned block
 * @size: bytes wanted, not necessarily a multiple of @align
 * @align: a power of two, or 0 for 16
 * @gfp: as for ashlar_alloc()
 *
 * Context: As for ashlar_alloc().
 * Return: The block, or %NULL: %ENOMEM, or %EINVAL for a bad @align or @gfp.
 */
ASHLAR_API void *ashlar_alloc_aligned(size_t size, size_t align,
				      ashlar_gfp_t gfp) ASHLAR_ALLOC_SIZE(1);

/**
 * ashlar_realloc() - resize a block, moving it if need be
 * @p: a block, or %NULL to allocate one
 * @size: the new size; 0 frees @p
 * @gfp: as for ashlar_alloc(); %ASHLAR_ZERO zeroes the bytes past the old
 *       ashlar_size()
 *
 * A block that moves keeps only the default alignment.
 *
 * Context: As for ashlar_alloc().
 * Return: The block, or %NULL if it was freed or on failure, which leaves @p
 * as it was.
 */
ASHLAR_API void *ashlar_realloc(void *p, size_t size, ashlar_gfp_t gfp)
	ASHLAR_REALLOC_SIZE(2);

/**
 * ashlar_free() - free a block or a cache's object
 * @p: what to free, from any thread or CPU; %NULL is ignored
 *
 * Context: Any but NMI and signal handlers. Never sleeps in the kernel, and
 * preserves errno in user space.
 */
ASHLAR_API void ashlar_free(const void *p);

/**
 * ashlar_size() - tell how much of a block may be used
 * @p: a block, a cache's object or %NULL
 *
 * In the kernel the compiler knows the size that was asked for, and
 * ``CONFIG_FORTIFY_SOURCE`` holds you to it: claim more with ashlar_realloc().
 *
 * Context: As for ashlar_free().
 * Return: At least the size that was asked for, or 0 for %NULL.
 */
ASHLAR_API size_t ashlar_size(const void *p);

/**
 * ashlar_trim() - give unused memory back to the system
 *
 * In the kernel this empties the heap of every CPU. In user space other
 * threads keep the few slabs that they own.
 *
 * Context: Process context. May sleep.
 * Return: The bytes given back.
 */
ASHLAR_API size_t ashlar_trim(void);

ASHLAR_END_DECLS

#endif /* ASHLAR_ALLOC_H */

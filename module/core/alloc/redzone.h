/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Red zones after live blocks, in builds with a memory checker. In other builds
 * the compiler drops every call.
 */
#ifndef ASHLAR_CORE_REDZONE_H
#define ASHLAR_CORE_REDZONE_H

#include <core/base/shadow.h>
#include <core/slab/descriptor.h>

/* After each block: at least 8 guard bytes, and the size that was asked for. */
#define CHECKED_TRAILER (ASHLAR_SHADOWED ? 16 : 0)

#if ASHLAR_SHADOWED

/* Puts a red zone after the first @size bytes of a block. */
void *checked_fence(void *p, size_t size);
/* Takes it away again. False if it was damaged, which has been reported. */
bool checked_release(const struct ashlar_slab *slab, const void *p);

#else

static inline void *checked_fence(void *p, size_t size)
{
	return p;
}

static inline bool checked_release(const struct ashlar_slab *slab,
				   const void *p)
{
	return true;
}

#endif

/* Only for use under "if (ASHLAR_SHADOWED)". */
void *checked_alloc(size_t size, size_t align, gfp_t gfp);
void *checked_realloc(struct ashlar_slab *slab, void *p, size_t size,
		      gfp_t gfp);
size_t checked_size(const struct ashlar_slab *slab, const void *p);

#endif /* ASHLAR_CORE_REDZONE_H */

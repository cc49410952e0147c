/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Poison in free objects, in builds with a memory checker. */
#ifndef ASHLAR_CORE_POISON_H
#define ASHLAR_CORE_POISON_H

#include "pool.h"
#include <core/base/shadow.h>

#if ASHLAR_SHADOWED

/* Objects, as they are made, leave a free list and return to one. */
void poison_slab(const struct pool *pool, void *start, size_t size);
void poison_lift(const struct pool *pool, void *object);
void poison_object(const struct pool *pool, void *object);

/* False if a free object has been written to, which has been reported. */
bool poison_verify(const struct pool *pool, void *object);

#else

static inline void poison_slab(const struct pool *pool, void *start,
			       size_t size)
{
}

static inline void poison_lift(const struct pool *pool, void *object)
{
}

static inline void poison_object(const struct pool *pool, void *object)
{
}

#endif

#endif /* ASHLAR_CORE_POISON_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Poisons free objects. Call these functions only under "if (ASHLAR_SHADOWED)". */
#ifndef ASHLAR_CORE_POISON_H
#define ASHLAR_CORE_POISON_H

#include "pool.h"
#include <core/base/shadow.h>

/* Poisons the objects of a new slab. */
void ashlar_poison_slab(const struct pool *pool, void *start, size_t size);
/* Checks and opens an object that leaves its free list. */
void ashlar_poison_lift(const struct pool *pool, void *object);
/* Poisons an object that is being freed. */
void ashlar_poison_object(const struct pool *pool, void *object);

/* Reports a free object that has been written to, and then returns false. */
bool ashlar_poison_verify(const struct pool *pool, void *object);

#endif /* ASHLAR_CORE_POISON_H */

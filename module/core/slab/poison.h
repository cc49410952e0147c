/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Poison in free objects. Only for use under "if (ASHLAR_SHADOWED)". */
#ifndef ASHLAR_CORE_POISON_H
#define ASHLAR_CORE_POISON_H

#include "pool.h"
#include <core/base/shadow.h>

/* Objects, as they are made, leave a free list and return to one. */
void ashlar_poison_slab(const struct pool *pool, void *start, size_t size);
void ashlar_poison_lift(const struct pool *pool, void *object);
void ashlar_poison_object(const struct pool *pool, void *object);

/* False if a free object has been written to, which has been reported. */
bool ashlar_poison_verify(const struct pool *pool, void *object);

#endif /* ASHLAR_CORE_POISON_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Fills free objects with a pattern and checks it later, to catch writes after
 * free.
 */
#include <linux/string.h>

#include "freelist.h"
#include "poison.h"

#if ASHLAR_SHADOWED

#define FREE_BYTE 0xdb

/* Objects whose bytes must survive a free are closed, but get no pattern. */
void ashlar_poison_slab(const struct pool *pool, void *start, size_t size)
{
	if (!pool->link_offset)
		memset(start, FREE_BYTE, size);
	ashlar_shadow(start, size, ASHLAR_ACCESS_FREED);
}

static bool poison_intact(const struct pool *pool, void *object)
{
	void *changed = memchr_inv(object + sizeof(struct link), FREE_BYTE,
				   pool->stride - sizeof(struct link));

	if (changed)
		ashlar_home_misuse("write after free", changed);
	return !changed;
}

void ashlar_poison_lift(const struct pool *pool, void *object)
{
	ashlar_shadow(object, pool->link_offset ?: pool->stride,
		      ASHLAR_ACCESS_OPEN);
	if (!pool->link_offset)
		poison_intact(pool, object);
}

bool ashlar_poison_verify(const struct pool *pool, void *object)
{
	bool intact;

	if (pool->link_offset)
		return true;
	ashlar_shadow(object, pool->stride, ASHLAR_ACCESS_OPEN);
	intact = poison_intact(pool, object);
	ashlar_shadow(object, pool->stride, ASHLAR_ACCESS_FREED);
	return intact;
}

void ashlar_poison_object(const struct pool *pool, void *object)
{
	if (!pool->retire)
		ashlar_poison_slab(pool, object, pool->stride);
}

#endif /* ASHLAR_SHADOWED */

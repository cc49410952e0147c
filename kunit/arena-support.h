/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the suites for arenas and interning share. */
#ifndef ASHLAR_KUNIT_ARENA_SUPPORT_H
#define ASHLAR_KUNIT_ARENA_SUPPORT_H

#include <ashlar/ashlar.h>
#include <kunit/test.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include <core/base/shadow.h>
#include "support.h"

/* The two kinds of growing arena that both homes have. */
#define for_each_kind(flags) \
	for ((flags) = 0; (flags) <= ASHLAR_ARENA_CONCURRENT; (flags)++)

/* Under a checker, each allocation is followed by a red zone. */
#define FOOTPRINT(size) (ASHLAR_SHADOWED ? ALIGN(size, 8) + 8 : (size))

static inline struct ashlar_arena *new_arena(struct kunit *test,
					     unsigned int flags)
{
	struct ashlar_arena *arena;

	arena = ashlar_arena_create("test", flags, ASHLAR_GFP);
	KUNIT_ASSERT_NOT_NULL(test, arena);
	return arena;
}

static inline void *take(struct kunit *test, struct ashlar_arena *arena,
			 size_t size)
{
	void *p = ashlar_arena_alloc(arena, size, 8);

	KUNIT_ASSERT_NOT_NULL(test, p);
	return p;
}

/* Allocates @total bytes in small pieces, and returns the last. */
static inline void *take_pieces(struct kunit *test, struct ashlar_arena *arena,
				size_t total)
{
	void *p = NULL;

	for (size_t done = 0; done < total; done += SZ_1K)
		p = take(test, arena, SZ_1K);
	return p;
}

/* Allocates pieces of @size until that fails, and returns their sum. */
static inline size_t exhaust(struct ashlar_arena *arena, size_t size)
{
	size_t total = 0;

	while (total < SZ_64M && ashlar_arena_alloc(arena, size, 8))
		total += size;
	return total;
}

#endif /* ASHLAR_KUNIT_ARENA_SUPPORT_H */

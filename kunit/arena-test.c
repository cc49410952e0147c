// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Allocating from arenas, their limits, and arenas in a buffer. */
#include "arena-support.h"

static void allocations_are_aligned_and_apart(struct kunit *test)
{
	unsigned int flags, i;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		u8 *blocks[54];

		for (i = 0; i < ARRAY_SIZE(blocks); i++) {
			size_t align = (1UL << i % 18) / 2;

			blocks[i] =
				ashlar_arena_alloc(arena, 37 * i + 1, align);
			KUNIT_ASSERT_NOT_NULL(test, blocks[i]);
			KUNIT_EXPECT_EQ(test,
					(uintptr_t)blocks[i] % (align ?: 16),
					0UL);
			memset(blocks[i], i, 37 * i + 1);
		}
		for (i = 0; i < ARRAY_SIZE(blocks); i++)
			KUNIT_EXPECT_NULL(test,
					  memchr_inv(blocks[i], i, 37 * i + 1));
		ashlar_arena_destroy(arena);
	}
}

static void bad_requests_leave_the_arena_usable(struct kunit *test)
{
	size_t half = SIZE_MAX / 2 + 1;
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		u8 *first = take(test, arena, 8);

		for (size_t less = 0; less < 200; less++)
			KUNIT_EXPECT_NULL(test,
					  ashlar_arena_alloc(arena, ~less, 0));
		KUNIT_EXPECT_NULL(test,
				  ashlar_arena_alloc(arena, 1UL << 58, 0));
		KUNIT_EXPECT_NULL(test, ashlar_arena_alloc(arena, 8, half));
		KUNIT_EXPECT_NULL(test, ashlar_arena_alloc(arena, half, half));
		KUNIT_EXPECT_NULL(test, ashlar_arena_alloc(arena, 8, 3));
		KUNIT_EXPECT_NULL(test, ashlar_arena_alloc(arena, 8, 48));
		KUNIT_EXPECT_NULL(
			test, ashlar_arena_alloc_array(arena, half + 1, 2, 0));
		KUNIT_EXPECT_NULL(test, ashlar_arena_zalloc_array(arena, 2,
								  half + 1, 0));
		KUNIT_EXPECT_PTR_EQ(test, take(test, arena, 8),
				    (void *)(first + FOOTPRINT(8)));
		ashlar_arena_destroy(arena);
	}
}

static void bad_creations_are_refused(struct kunit *test)
{
	u64 buffer[64];

	KUNIT_EXPECT_NULL(test, ashlar_arena_create(NULL, 0, ASHLAR_GFP));
	KUNIT_EXPECT_NULL(test, ashlar_arena_create("a", 4, ASHLAR_GFP));
	KUNIT_EXPECT_NULL(test,
			  ashlar_arena_create("a", 0, (__force gfp_t)~0U));
	KUNIT_EXPECT_NULL(test, ashlar_arena_create_in(NULL, SZ_4K, 0));
	KUNIT_EXPECT_NULL(test, ashlar_arena_create_in(buffer, 64, 0));
	KUNIT_EXPECT_NULL(test, ashlar_arena_create_in(buffer, SIZE_MAX, 0));
	KUNIT_EXPECT_NULL(test,
			  ashlar_arena_create_in(buffer, sizeof(buffer), 4));
	ashlar_arena_destroy(NULL);
}

static void size_zero_takes_nothing(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);

	take(test, arena, 0);
	KUNIT_EXPECT_EQ(test, ashlar_arena_reserved(arena), 0UL);
	take(test, arena, 8);
	take(test, arena, 0);
	KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), FOOTPRINT(8UL));
	ashlar_arena_destroy(arena);
}

static void reused_memory_is_zeroed_on_request(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	u8 *p = memset(take(test, arena, 300), 1, 300);

	ashlar_arena_reset(arena);
	KUNIT_ASSERT_PTR_EQ(test, ashlar_arena_zalloc_array(arena, 30, 10, 0),
			    (void *)p);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, 300));
	ashlar_arena_destroy(arena);

	arena = ashlar_arena_create("zero", 0, ASHLAR_GFP | ASHLAR_ZERO);
	KUNIT_ASSERT_NOT_NULL(test, arena);
	memset(take(test, arena, 300), 1, 300);
	ashlar_arena_reset(arena);
	take(test, arena, 8);
	p = take(test, arena, 100);
	KUNIT_ASSERT_EQ(test, ashlar_arena_resize(arena, p, 100, 200), 0);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, 200));
	ashlar_arena_destroy(arena);
}

static void last_allocation_resizes_in_place(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		u8 *first = take(test, arena, 16),
		   *last = take(test, arena, 20);

		KUNIT_EXPECT_EQ(test, ashlar_arena_resize(arena, first, 16, 32),
				-EBUSY);
		KUNIT_EXPECT_EQ(test,
				ashlar_arena_resize(arena, last, 20, SZ_1M),
				-ENOMEM);
		KUNIT_EXPECT_EQ(test,
				ashlar_arena_resize(arena, last, 20, SIZE_MAX),
				-ENOMEM);
		KUNIT_ASSERT_EQ(test, ashlar_arena_resize(arena, last, 20, 999),
				0);
		memset(last, 1, 999);
		KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena),
				FOOTPRINT(16UL) + FOOTPRINT(999UL));
		KUNIT_ASSERT_EQ(test, ashlar_arena_resize(arena, last, 999, 5),
				0);
		KUNIT_EXPECT_NULL(test, memchr_inv(last, 1, 5));
		KUNIT_ASSERT_EQ(test, ashlar_arena_resize(arena, last, 5, 0),
				0);
		KUNIT_ASSERT_EQ(test, ashlar_arena_resize(arena, first, 16, 0),
				0);
		KUNIT_EXPECT_PTR_EQ(test, take(test, arena, 8), (void *)first);
		ashlar_arena_destroy(arena);
	}
}

static void growth_is_proportionate_and_reported(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		struct ashlar_usage usage;
		size_t used = SZ_16K * FOOTPRINT(SZ_1K);

		take_pieces(test, arena, SZ_16M);
		KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), used);
		KUNIT_EXPECT_GE(test, ashlar_arena_reserved(arena), used);
		KUNIT_EXPECT_LE(test, ashlar_arena_reserved(arena),
				used * 13 / 10);

		usage = support_usage("test");
		KUNIT_EXPECT_TRUE(test, usage.kind == ASHLAR_USAGE_ARENA);
		KUNIT_EXPECT_EQ(test, usage.used, used);
		KUNIT_EXPECT_EQ(test, usage.reserved,
				ashlar_arena_reserved(arena));
		KUNIT_EXPECT_LE(test, usage.slabs, 24UL);
		ashlar_arena_destroy(arena);
		KUNIT_EXPECT_NULL(test, support_usage("test").name);
	}
}

struct renewal {
	struct ashlar_arena *arenas[3];
	unsigned int count;
};

static void renew(const struct ashlar_usage *usage, void *context)
{
	struct renewal *renewal = context;
	unsigned int i = renewal->count;

	if (strcmp(usage->name, "test") || renewal->count++ >= 3)
		return;
	ashlar_arena_destroy(renewal->arenas[i]);
	renewal->arenas[i] = ashlar_arena_create("test", 0, ASHLAR_GFP);
}

static void report_survives_changes_by_its_callback(struct kunit *test)
{
	struct renewal renewal = {};

	for (int i = 0; i < 3; i++)
		renewal.arenas[i] = new_arena(test, 0);
	ashlar_for_each_usage(renew, &renewal);
	KUNIT_EXPECT_EQ(test, renewal.count, 3U);
	for (int i = 0; i < 3; i++)
		ashlar_arena_destroy(renewal.arenas[i]);
}

static void nearly_all_of_a_limit_is_usable(struct kunit *test)
{
	static const size_t limits[] = { 3000, 100001, 3 * SZ_1M + 5 };
	unsigned int flags, i;

	for_each_kind(flags) {
		for (i = 0; i < ARRAY_SIZE(limits); i++) {
			struct ashlar_arena *arena = new_arena(test, flags);
			size_t limit = limits[i];

			KUNIT_ASSERT_EQ(
				test, ashlar_arena_set_limit(arena, limit), 0);
			KUNIT_EXPECT_NULL(test,
					  ashlar_arena_alloc(arena, limit, 0));
			/* Large pieces leave the ends of chunks for small ones. */
			take(test, arena, 8);
			exhaust(arena, limit / 7);
			exhaust(arena, limit / 100);
			KUNIT_EXPECT_LE(test, ashlar_arena_reserved(arena),
					limit);
			KUNIT_EXPECT_GE(test, ashlar_arena_used(arena),
					limit * 95 / 100);
			ashlar_arena_destroy(arena);
		}
	}
}

static void limit_can_be_moved(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);

	take_pieces(test, arena, SZ_1M);
	KUNIT_EXPECT_EQ(test, ashlar_arena_set_limit(arena, SZ_64K), -EBUSY);
	take(test, arena, SZ_1M);
	ashlar_arena_reset(arena);
	KUNIT_EXPECT_EQ(test, ashlar_arena_set_limit(arena, SZ_64K), 0);
	KUNIT_EXPECT_LE(test, exhaust(arena, SZ_1K), (size_t)SZ_64K);

	/* The small spares make way for one large chunk. */
	ashlar_arena_reset(arena);
	take(test, arena, 60 * SZ_1K);
	KUNIT_EXPECT_EQ(test, ashlar_arena_set_limit(arena, 0), 0);
	take(test, arena, SZ_1M);
	ashlar_arena_destroy(arena);
}

static void buffer_arena_stays_in_its_buffer(struct kunit *test)
{
	u8 *space = kunit_kzalloc(test, SZ_4K, GFP_KERNEL), *p;
	size_t size = 3001, count;
	unsigned int flags;

	KUNIT_ASSERT_NOT_NULL(test, space);
	for_each_kind(flags) {
		u8 *buffer = space + 99;
		struct ashlar_arena *arena;

		arena = ashlar_arena_create_in(buffer, size, flags);
		KUNIT_ASSERT_NOT_NULL(test, arena);
		KUNIT_EXPECT_GE(test, ashlar_arena_reserved(arena),
				size - ASHLAR_ARENA_OVERHEAD);
		for (count = 0; (p = ashlar_arena_alloc(arena, 8, 8)); count++)
			memset(p, 1, 8);
		KUNIT_EXPECT_EQ(test, count * FOOTPRINT(8),
				ashlar_arena_reserved(arena));

		KUNIT_EXPECT_EQ(test, ashlar_arena_set_limit(arena, 512),
				-EBUSY);
		ashlar_arena_reset(arena);
		KUNIT_EXPECT_EQ(test, ashlar_arena_set_limit(arena, 512), 0);
		KUNIT_EXPECT_EQ(test, exhaust(arena, 8),
				8 * (512UL / FOOTPRINT(8)));
		ashlar_arena_destroy(arena);

		KUNIT_EXPECT_NULL(test, memchr_inv(space, 0, 99));
		KUNIT_EXPECT_NULL(test, memchr_inv(buffer + size, 0, 900));
		memset(buffer, 0, size);
	}
}

static struct kunit_case arena_cases[] = {
	KUNIT_CASE(allocations_are_aligned_and_apart),
	KUNIT_CASE(bad_requests_leave_the_arena_usable),
	KUNIT_CASE(bad_creations_are_refused),
	KUNIT_CASE(size_zero_takes_nothing),
	KUNIT_CASE(reused_memory_is_zeroed_on_request),
	KUNIT_CASE(last_allocation_resizes_in_place),
	KUNIT_CASE(growth_is_proportionate_and_reported),
	KUNIT_CASE(report_survives_changes_by_its_callback),
	KUNIT_CASE(nearly_all_of_a_limit_is_usable),
	KUNIT_CASE(limit_can_be_moved),
	KUNIT_CASE(buffer_arena_stays_in_its_buffer),
	{}
};

SUPPORT_SUITE("ashlar-arena", arena_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Marks, rewinding, and what an arena keeps afterwards. */
#include "arena-support.h"

static void marks_nest_across_chunks(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		struct ashlar_mark empty = ashlar_arena_mark(arena), outer,
				   inner;
		u8 *kept = memset(take(test, arena, 100), 7, 100), *next;
		size_t used;

		outer = ashlar_arena_mark(arena);
		next = take(test, arena, 8);
		take_pieces(test, arena, SZ_64K);
		used = ashlar_arena_used(arena);
		inner = ashlar_arena_mark(arena);
		for (int again = 0; again < 2; again++) {
			take(test, arena, SZ_1M);
			ashlar_arena_rewind(arena, inner);
			KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), used);
		}
		ashlar_arena_rewind(arena, outer);
		KUNIT_EXPECT_PTR_EQ(test, take(test, arena, 8), (void *)next);
		KUNIT_EXPECT_NULL(test, memchr_inv(kept, 7, 100));
		ashlar_arena_rewind(arena, empty);
		KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), 0UL);
		ashlar_arena_destroy(arena);
	}
}

static void loop_gets_the_same_memory(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		void *large = NULL, *small = NULL;
		size_t reserved = 0;

		for (int round = 0; round < 40; round++) {
			void *p = take(test, arena, SZ_1M), *q;

			ashlar_arena_reset(arena);
			q = take_pieces(test, arena, SZ_128K);
			ashlar_arena_reset(arena);
			large = large ?: p;
			small = small ?: q;
			reserved = reserved ?: ashlar_arena_reserved(arena);
			KUNIT_ASSERT_PTR_EQ(test, p, large);
			KUNIT_ASSERT_PTR_EQ(test, q, small);
			KUNIT_ASSERT_EQ(test, ashlar_arena_reserved(arena),
					reserved);
		}
		ashlar_arena_destroy(arena);
	}
}

static void small_phases(struct kunit *test, struct ashlar_arena *arena,
			 int count)
{
	while (count--) {
		struct ashlar_mark mark = ashlar_arena_mark(arena);

		take_pieces(test, arena, SZ_8K);
		ashlar_arena_rewind(arena, mark);
	}
}

/* Whether it was many pieces or one, and although its chunk is passed over. */
static void lone_peak_is_given_back(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		for (int whole = 0; whole < 2; whole++) {
			struct ashlar_arena *arena = new_arena(test, flags);

			if (whole)
				take(test, arena, SZ_4M);
			else
				take_pieces(test, arena, SZ_4M);
			ashlar_arena_reset(arena);
			take(test, arena, 8);
			small_phases(test, arena, 16);
			KUNIT_EXPECT_LE(test, ashlar_arena_reserved(arena),
					(size_t)SZ_32K);
			ashlar_arena_destroy(arena);
		}
	}
}

static void recurring_peak_is_kept_until_it_stops(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);

	for (int round = 0; round < 8; round++) {
		take_pieces(test, arena, SZ_256K);
		ashlar_arena_reset(arena);
		small_phases(test, arena, 100);
		KUNIT_EXPECT_EQ(test, ashlar_arena_reserved(arena) > SZ_256K,
				round > 0);
	}
	small_phases(test, arena, 400);
	KUNIT_EXPECT_LE(test, ashlar_arena_reserved(arena), (size_t)SZ_32K);
	ashlar_arena_destroy(arena);
}

/* What the arena keeps after a phase of @count times @size. */
static size_t kept_after(struct kunit *test, struct ashlar_arena *arena,
			 int count, size_t size)
{
	while (count--)
		take(test, arena, size);
	ashlar_arena_reset(arena);
	return ashlar_arena_reserved(arena);
}

/* In each of these, no phase can use the chunks of the one before. */
static void unsuitable_spares_do_not_pile_up(struct kunit *test)
{
	unsigned int flags;
	size_t size;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		unsigned int changes = 0;
		size_t before = 0;

		/* A peak that is long past is no excuse. */
		kept_after(test, arena, 1, SZ_4M);
		small_phases(test, arena, 16);
		for (size = SZ_64K; size < SZ_512K; size += SZ_4K) {
			size_t kept = kept_after(test, arena, 1, size);

			KUNIT_ASSERT_LE(test, kept, size * 5 / 2 + SZ_16K);
			changes += kept != before;
			before = kept;
		}
		KUNIT_EXPECT_LE(test, changes, 24U);
		ashlar_arena_destroy(arena);

		arena = new_arena(test, flags);
		for (size = SZ_2M; size >= SZ_8K; size /= 5)
			KUNIT_ASSERT_LE(test,
					kept_after(test, arena, SZ_2M / size,
						   size),
					3UL * SZ_2M);
		ashlar_arena_destroy(arena);
	}
}

static void trim_frees_only_spares(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		u8 *kept = memset(take(test, arena, 100), 7, 100);
		struct ashlar_mark mark = ashlar_arena_mark(arena);
		size_t before = ashlar_arena_reserved(arena), grown;

		take_pieces(test, arena, SZ_1M);
		ashlar_arena_rewind(arena, mark);
		grown = ashlar_arena_reserved(arena) - before;
		KUNIT_EXPECT_EQ(test, ashlar_arena_trim(arena), grown);
		KUNIT_EXPECT_EQ(test, ashlar_arena_reserved(arena), before);
		KUNIT_EXPECT_NULL(test, memchr_inv(kept, 7, 100));
		ashlar_arena_destroy(arena);
	}
}

/* At its limit an arena fills gaps, but only those that a rewind reaches. */
static void rewind_at_the_limit_frees_everything(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct ashlar_mark mark;
	size_t used;

	KUNIT_ASSERT_EQ(test, ashlar_arena_set_limit(arena, SZ_64K), 0);
	take(test, arena, 8);
	take(test, arena, SZ_8K);
	used = ashlar_arena_used(arena);
	mark = ashlar_arena_mark(arena);
	exhaust(arena, 64);
	ashlar_arena_rewind(arena, mark);
	KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), used);
	ashlar_arena_destroy(arena);
}

static struct kunit_case arena_rewind_cases[] = {
	KUNIT_CASE(marks_nest_across_chunks),
	KUNIT_CASE(loop_gets_the_same_memory),
	KUNIT_CASE(lone_peak_is_given_back),
	KUNIT_CASE(recurring_peak_is_kept_until_it_stops),
	KUNIT_CASE(unsuitable_spares_do_not_pile_up),
	KUNIT_CASE(trim_frees_only_spares),
	KUNIT_CASE(rewind_at_the_limit_frees_everything),
	{}
};

SUPPORT_SUITE("ashlar-arena-rewind", arena_rewind_cases);

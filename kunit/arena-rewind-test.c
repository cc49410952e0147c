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

#define MODEL_DEPTH 64

/* Each live block, with the mark and the use from just before it. */
struct model {
	struct ashlar_arena *arena;
	unsigned int depth;
	struct {
		struct ashlar_mark mark;
		size_t used, size;
		u8 *p;
	} blocks[MODEL_DEPTH];
};

static void model_push(struct model *model, u64 *random)
{
	typeof(&model->blocks[0]) block = &model->blocks[model->depth];
	size_t size = draw(random, 2 << draw(random, 16));

	block->mark = ashlar_arena_mark(model->arena);
	block->used = ashlar_arena_used(model->arena);
	block->size = size;
	block->p = ashlar_arena_alloc(model->arena, size, 1 << draw(random, 9));
	if (!block->p)
		return;
	size = draw(random, 2 * size + 1);
	if (!ashlar_arena_resize(model->arena, block->p, block->size, size))
		block->size = size;
	memset(block->p, ++model->depth, block->size);
}

static void model_pop(struct kunit *test, struct model *model, unsigned int to)
{
	typeof(&model->blocks[0]) block;

	do {
		block = &model->blocks[model->depth - 1];
		KUNIT_ASSERT_NULL(test, memchr_inv(block->p, model->depth,
						   block->size));
	} while (--model->depth > to);
	ashlar_arena_rewind(model->arena, block->mark);
	KUNIT_ASSERT_EQ(test, ashlar_arena_used(model->arena), block->used);
}

static void random_use_matches_a_model(struct kunit *test)
{
	struct model *model = kunit_kzalloc(test, sizeof(*model), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, model);
	for (u64 seed = 0; seed < 4; seed++) {
		size_t limit = seed & 2 ? SZ_128K : SIZE_MAX;
		u64 random = seed;

		model->arena = new_arena(test, seed & ASHLAR_ARENA_CONCURRENT);
		model->depth = 0;
		KUNIT_ASSERT_EQ(test,
				ashlar_arena_set_limit(model->arena, limit), 0);
		for (int step = 0; step < 3000; step++) {
			if (!draw(&random, 200))
				ashlar_arena_trim(model->arena);
			if (model->depth < MODEL_DEPTH && draw(&random, 12))
				model_push(model, &random);
			else if (model->depth)
				model_pop(test, model,
					  draw(&random, model->depth));
			KUNIT_ASSERT_LE(test,
					ashlar_arena_reserved(model->arena),
					limit);
		}
		ashlar_arena_destroy(model->arena);
	}
}

static struct kunit_case arena_rewind_cases[] = {
	KUNIT_CASE(marks_nest_across_chunks),
	KUNIT_CASE(loop_gets_the_same_memory),
	KUNIT_CASE(lone_peak_is_given_back),
	KUNIT_CASE(recurring_peak_is_kept_until_it_stops),
	KUNIT_CASE(trim_frees_only_spares),
	KUNIT_CASE(rewind_at_the_limit_frees_everything),
	KUNIT_CASE(random_use_matches_a_model),
	{}
};

SUPPORT_SUITE("ashlar-arena-rewind", arena_rewind_cases);

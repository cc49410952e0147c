// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <core/cpu/stock.h>
#include <linux/mm.h>

#include "support.h"

/* Each size maps to the smallest class that holds it. */
static void every_size_gets_the_tightest_class(struct kunit *test)
{
	for (size_t size = 0; size <= MAX_CLASS_SIZE; size++) {
		int id = size_class(size);

		KUNIT_ASSERT_GE(test, CLASS_SIZE(id), size);
		if (id)
			KUNIT_ASSERT_LT(test, CLASS_SIZE(id - 1), size);
	}
}

static void rounding_wastes_at_most_a_ninth(struct kunit *test)
{
	for (size_t size = 1; size <= MAX_CLASS_SIZE; size++) {
		size_t rounded = CLASS_SIZE(size_class(size));

		KUNIT_ASSERT_LE(test, rounded - size,
				max_t(size_t, rounded / 9, 15));
	}
}

/* Aligned allocation relies on this and on nothing else. */
static void multiples_of_an_alignment_stay_multiples(struct kunit *test)
{
	for (size_t align = MIN_ALIGN; align <= SZ_4K; align *= 2)
		for (size_t size = align; size <= MAX_CLASS_SIZE; size += align)
			KUNIT_ASSERT_EQ(
				test, CLASS_SIZE(size_class(size)) % align, 0);
}

/* Asks about every byte of a real slab's pages, and the one after them. */
static void expect_only_objects(struct kunit *test, struct pool *pool,
				unsigned int capacity)
{
	struct ashlar_slab *slab;
	size_t span, next = 0;
	unsigned int wrong = 0;
	LIST_HEAD(discarded);

	slab = ashlar_slab_create(pool, capacity, GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(test, slab);
	span = slab_span(slab);
	for (size_t offset = 0; offset <= PAGE_ALIGN(span); offset++) {
		bool starts = offset == next && offset < span;

		wrong += slab_has_object(slab, slab->base + offset) != starts;
		next += starts ? pool->stride : 0;
	}
	KUNIT_EXPECT_EQ_MSG(test, wrong, 0, "%u objects of %u bytes", capacity,
			    pool->stride);
	ashlar_slab_discard(slab, &discarded);
	ashlar_slabs_destroy(&discarded);
}

static void the_fast_free_takes_only_the_starts_of_objects(struct kunit *test)
{
	for (int id = 0; id < NR_CLASSES; id++) {
		struct pool pool = { .name = "size",
				     .id = id,
				     .stride = CLASS_SIZE(id) };

		expect_only_objects(test, &pool, PAGE_SIZE / pool.stride ?: 1);
		expect_only_objects(test, &pool, MAX_SLAB_SIZE / pool.stride);
	}
}

static void busy_slabs_are_small_and_nearly_full(struct kunit *test)
{
	for (int id = 0; id < NR_CLASSES; id++) {
		struct pool pool = { .stride = CLASS_SIZE(id) };

		for (size_t taken = 1000; taken < SZ_16M; taken *= 3) {
			size_t span = ashlar_pool_slab_capacity(&pool, taken) *
				      pool.stride;

			KUNIT_EXPECT_GT(test, span, 0);
			KUNIT_EXPECT_LE(test, span, SZ_64K);
			KUNIT_EXPECT_LE(test, PAGE_ALIGN(span) - span,
					2 * span / SLAB_WASTE);
		}
	}
}

static void a_slab_at_most_doubles_what_was_taken(struct kunit *test)
{
	for (int id = 0; id < NR_CLASSES; id++) {
		struct pool pool = { .stride = CLASS_SIZE(id) };

		for (size_t taken = 0; taken < 100; taken++) {
			size_t capacity =
				ashlar_pool_slab_capacity(&pool, taken);

			KUNIT_EXPECT_GT(test, capacity, 0);
			KUNIT_EXPECT_LE(test, capacity * pool.stride,
					PAGE_ALIGN((taken ?: 1) * pool.stride));
		}
	}
}

static struct kunit_case size_class_cases[] = {
	KUNIT_CASE(every_size_gets_the_tightest_class),
	KUNIT_CASE(rounding_wastes_at_most_a_ninth),
	KUNIT_CASE(multiples_of_an_alignment_stay_multiples),
	KUNIT_CASE(the_fast_free_takes_only_the_starts_of_objects),
	KUNIT_CASE(busy_slabs_are_small_and_nearly_full),
	KUNIT_CASE(a_slab_at_most_doubles_what_was_taken),
	{}
};

SUPPORT_SUITE("ashlar-size-class", size_class_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The general-purpose API, as a caller sees it. */
#include <ashlar/alloc.h>
#include <core/base/shadow.h>

#include "support.h"

/* Either side of each boundary: classes, runs and vmalloc blocks. */
static const size_t sizes[] = {
	0,	1,	    15,	    16,	   17,	      100,
	256,	257,	    1000,   SZ_4K, SZ_4K + 1, 20000,
	SZ_32K, SZ_32K + 1, 100000, SZ_1M, SZ_4M + 1, SZ_32M + 1,
};

/* Emulated and checked, a pass over 32 MiB is slow: use the two ends. */
static void mark(void *p, size_t size, int byte)
{
	size_t part = min_t(size_t, size, SZ_64K);

	memset(p, byte, part);
	memset(p + size - part, byte, part);
}

static bool is_marked(const void *p, size_t size, int byte)
{
	size_t part = min_t(size_t, size, SZ_64K);

	return !memchr_inv(p, byte, part) &&
	       !memchr_inv(p + size - part, byte, part);
}

static void blocks_are_aligned_usable_and_apart(struct kunit *test)
{
	void *blocks[ARRAY_SIZE(sizes)];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		blocks[i] = ashlar_alloc(sizes[i], ASHLAR_GFP);
		KUNIT_ASSERT_NOT_NULL(test, blocks[i]);
		KUNIT_EXPECT_EQ(test, (unsigned long)blocks[i] % 16, 0);
		KUNIT_EXPECT_GE(test, ashlar_size(blocks[i]), sizes[i]);
		mark(blocks[i], ashlar_size(blocks[i]), i + 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		KUNIT_EXPECT_TRUE(test,
				  is_marked(blocks[i], ashlar_size(blocks[i]),
					    i + 1));
		ashlar_free(blocks[i]);
	}
}

static void null_and_size_zero(struct kunit *test)
{
	void *first = ashlar_alloc(0, ASHLAR_GFP);
	void *second = ashlar_realloc(NULL, 0, ASHLAR_GFP);

	KUNIT_EXPECT_NOT_NULL(test, first);
	KUNIT_EXPECT_NOT_NULL(test, second);
	KUNIT_EXPECT_PTR_NE(test, first, second);
	KUNIT_EXPECT_EQ(test, ashlar_size(NULL), 0);
	ashlar_free(NULL);
	ashlar_free(first);
	ashlar_free(second);
}

/* Twice, so that the second block is likely to be the first one, dirtied. */
static void zeroed_blocks_are_zero_when_reused(struct kunit *test)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		void *p = ashlar_alloc(sizes[i / 2], ASHLAR_GFP | ASHLAR_ZERO);

		KUNIT_ASSERT_NOT_NULL(test, p);
		KUNIT_EXPECT_TRUE(test, is_marked(p, ashlar_size(p), 0));
		mark(p, ashlar_size(p), 0xff);
		ashlar_free(p);
	}
}

static void any_power_of_two_aligns(struct kunit *test)
{
	static const size_t some[] = { 0, 1, 48, 5000, SZ_32K, 70000 };
	size_t used = support_stats().used;

	for (size_t align = 1; align <= SZ_8M; align *= 2) {
		void *blocks[ARRAY_SIZE(some)];

		for (size_t i = 0; i < ARRAY_SIZE(some); i++) {
			blocks[i] = ashlar_alloc_aligned(some[i], align,
							 ASHLAR_GFP);
			KUNIT_ASSERT_NOT_NULL(test, blocks[i]);
			KUNIT_EXPECT_EQ(test,
					(unsigned long)blocks[i] %
						max_t(size_t, align, 16),
					0);
			KUNIT_EXPECT_GE(test, ashlar_size(blocks[i]), some[i]);
			mark(blocks[i], some[i], 1);
		}
		for (size_t i = 0; i < ARRAY_SIZE(some); i++)
			ashlar_free(blocks[i]);
	}
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
}

static void bad_arguments_are_refused(struct kunit *test)
{
	const ashlar_gfp_t unknown = ASHLAR_GFP |
				     (__force ashlar_gfp_t)(1U << 30);
	void *p = ashlar_alloc_aligned(8, 0, ASHLAR_GFP);

	KUNIT_ASSERT_NOT_NULL(test, p);
	KUNIT_EXPECT_NULL(test, ashlar_alloc(8, unknown));
	KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(8, 64, unknown));
	KUNIT_EXPECT_NULL(test, ashlar_realloc(p, 800, unknown));
	KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(8, 3, ASHLAR_GFP));
	KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(8, 48, ASHLAR_GFP));
	ashlar_free(p);
}

static void impossible_sizes_fail_and_lose_nothing(struct kunit *test)
{
	static const size_t impossible[] = {
		SIZE_MAX,	  SIZE_MAX - 15, SIZE_MAX - SZ_4K,
		SIZE_MAX / 2 + 1, 1UL << 58,
	};
	const ashlar_gfp_t gfp = ASHLAR_GFP | __GFP_NOWARN;
	char *small = ashlar_alloc(10, gfp), *large = ashlar_alloc(SZ_64K, gfp);

	KUNIT_ASSERT_TRUE(test, small && large);
	mark(small, 10, 7);
	mark(large, SZ_64K, 7);
	for (size_t i = 0; i < ARRAY_SIZE(impossible); i++) {
		KUNIT_EXPECT_NULL(test, ashlar_alloc(impossible[i], gfp));
		KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(impossible[i],
							     SZ_4K, gfp));
		KUNIT_EXPECT_NULL(test,
				  ashlar_realloc(small, impossible[i], gfp));
		KUNIT_EXPECT_NULL(test,
				  ashlar_realloc(large, impossible[i], gfp));
	}
	KUNIT_EXPECT_NULL(test, ashlar_alloc_aligned(1, 1UL << 63, gfp));
	KUNIT_EXPECT_TRUE(test, is_marked(small, 10, 7) &&
					is_marked(large, SZ_64K, 7));
	ashlar_free(small);
	ashlar_free(large);
}

/* Up through every kind of block and down again. */
static void realloc_keeps_contents_and_zeroes_the_rest(struct kunit *test)
{
	const size_t last = ARRAY_SIZE(sizes) - 1;
	size_t used = support_stats().used, old = 0;
	void *p = NULL;

	for (size_t step = 1; step < 2 * last; step++) {
		size_t size = sizes[step <= last ? step : 2 * last - step], now;

		p = ashlar_realloc(p, size, ASHLAR_GFP | ASHLAR_ZERO);
		KUNIT_ASSERT_NOT_NULL(test, p);
		now = ashlar_size(p);
		KUNIT_EXPECT_GE(test, now, size);
		KUNIT_EXPECT_LE(test, now, 2 * size + 32);
		KUNIT_EXPECT_NULL(test, memchr_inv(p, step - 1,
						   min_t(size_t, min(old, size),
							 SZ_64K)));
		if (now > old)
			KUNIT_EXPECT_TRUE(test,
					  is_marked(p + old, now - old, 0));
		mark(p, now, step);
		old = now;
	}
	KUNIT_EXPECT_NULL(test, ashlar_realloc(p, 0, ASHLAR_GFP));
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
}

/* Two blocks in each other's way, so that neither can simply extend. */
static void growing_by_small_steps_copies_linearly(struct kunit *test)
{
	void *blocks[2] = {};
	size_t copied = 0;

	for (size_t size = 512; size <= SZ_1M; size += 512) {
		for (int i = 0; i < 2; i++) {
			void *p = ashlar_realloc(blocks[i], size, ASHLAR_GFP);

			KUNIT_ASSERT_NOT_NULL(test, p);
			copied += p == blocks[i] ? 0 : size;
			blocks[i] = p;
		}
	}
	KUNIT_EXPECT_LE(test, copied, 2 * 10 * SZ_1M);
	ashlar_free(blocks[0]);
	ashlar_free(blocks[1]);
}

/* Even where it can grow in place, each resize may cost a system call. */
static void a_growing_block_is_seldom_resized(struct kunit *test)
{
	size_t reserved = 0, resizes = 0;
	void *p = NULL;

	for (size_t size = SZ_64K; size <= SZ_512K; size += SZ_4K) {
		size_t before = reserved;

		p = ashlar_realloc(p, size, ASHLAR_GFP);
		KUNIT_ASSERT_NOT_NULL(test, p);
		reserved = support_usage("large").reserved;
		resizes += reserved != before;
	}
	/* The first block, and 18 eighths more make over eight times that. */
	KUNIT_EXPECT_LE(test, resizes, 19);
	ashlar_free(p);
}

/* Their first bytes, copied to where an object was, must not look free. */
static void blocks_may_be_resized_without_being_written(struct kunit *test)
{
	void *blocks[64] = {};
	u64 seed = 1;

	for (int step = 0; step < (ASHLAR_SHADOWED ? 1000 : 100000); step++) {
		u64 bits = support_random(&seed);
		size_t size = 1 + (bits >> 32) % (bits & 64 ? 60000 : 9000);
		void **block = &blocks[bits % ARRAY_SIZE(blocks)];

		if ((bits >> 8) % 3 == 0) {
			ashlar_free(*block);
			*block = NULL;
			continue;
		}
		*block = ashlar_realloc(*block, size, ASHLAR_GFP);
		KUNIT_ASSERT_GE(test, ashlar_size(*block), size);
	}
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		ashlar_free(blocks[i]);
}

/* One of these values matches the first byte of a free object's mark. */
static void no_first_byte_makes_a_block_look_free(struct kunit *test)
{
	size_t used = support_stats().used;

	for (int value = 0; value < 256; value++) {
		u8 *p = ashlar_alloc(64, ASHLAR_GFP | ASHLAR_ZERO);

		KUNIT_ASSERT_NOT_NULL(test, p);
		*p = value;
		ashlar_free(p);
	}
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
}

static struct kunit_case alloc_cases[] = {
	KUNIT_CASE(blocks_are_aligned_usable_and_apart),
	KUNIT_CASE(null_and_size_zero),
	KUNIT_CASE(zeroed_blocks_are_zero_when_reused),
	KUNIT_CASE(any_power_of_two_aligns),
	KUNIT_CASE(bad_arguments_are_refused),
	KUNIT_CASE(impossible_sizes_fail_and_lose_nothing),
	KUNIT_CASE(realloc_keeps_contents_and_zeroes_the_rest),
	KUNIT_CASE(growing_by_small_steps_copies_linearly),
	KUNIT_CASE(a_growing_block_is_seldom_resized),
	KUNIT_CASE(blocks_may_be_resized_without_being_written),
	KUNIT_CASE(no_first_byte_makes_a_block_look_free),
	{}
};

SUPPORT_SUITE("ashlar-alloc", alloc_cases);

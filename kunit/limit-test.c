// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/alloc.h>
#include <core/base/limit.h>

#include "support.h"

static void sizes_are_read_as_people_type_them(struct kunit *test)
{
	static const struct {
		const char *text;
		size_t bytes;
	} good[] = {
		{ "0", 0 },	      { "4096", 4096 },
		{ "010", 10 },	      { "100B", 100 },
		{ "64k", SZ_64K },    { "512M", SZ_512M },
		{ "512mb", SZ_512M }, { "2g", 2UL << 30 },
		{ "1GiB", SZ_1G },    { "1Gi", SZ_1G },
		{ "3T", 3UL << 40 },  { " 1.5 GB\r\n", 3UL << 29 },
		{ ".5k", 512 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		size_t bytes = 1;

		KUNIT_EXPECT_EQ(test, ashlar_parse_size(good[i].text, &bytes),
				0);
		KUNIT_EXPECT_EQ_MSG(test, bytes, good[i].bytes, "%s",
				    good[i].text);
	}
}

static void nonsense_is_refused(struct kunit *test)
{
	static const char *const bad[] = {
		"",	" ",   "M",   ".",   "-1",   "1.5",
		"1,5G", "12X", "1GG", "1 2", "0x10", "1iB",
	};
	size_t bytes = 7;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		KUNIT_EXPECT_EQ_MSG(test, ashlar_parse_size(bad[i], &bytes),
				    -EINVAL, "%s", bad[i]);
	KUNIT_EXPECT_EQ(test, ashlar_parse_size("18446744073709551616", &bytes),
			-ERANGE);
	KUNIT_EXPECT_EQ(test, ashlar_parse_size("16777216T", &bytes), -ERANGE);
	KUNIT_EXPECT_EQ(test, bytes, 7);
}

/* Allocates until that fails, frees it all, and returns the bytes it got. */
static size_t exhaust(struct kunit *test, size_t size, size_t limit)
{
	void **list = NULL, **block;
	size_t total = 0;

	while (total <= limit && (block = ashlar_alloc(size, ASHLAR_GFP))) {
		*block = list;
		list = block;
		total += size;
	}
	KUNIT_EXPECT_LE(test, support_stats().held, limit);
	while ((block = list)) {
		list = *block;
		ashlar_free(block);
	}
	return total;
}

static void each_size_can_use_what_the_last_one_freed(struct kunit *test)
{
	static const size_t sizes[] = { 2000, 480, 120000, 30000, 480 };
	size_t limit, old_limit;

	ashlar_trim();
	limit = support_stats().held + SZ_4M;
	old_limit = ashlar_set_limit(limit);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t total = exhaust(test, sizes[i], limit);

		KUNIT_EXPECT_LE(test, total, SZ_4M);
		KUNIT_EXPECT_GE(test, total, SZ_4M * 3 / 4);
	}
	KUNIT_EXPECT_NULL(test, ashlar_alloc(SZ_64M, ASHLAR_GFP));
	ashlar_set_limit(old_limit);
}

static void realloc_stops_at_the_limit_and_keeps_the_block(struct kunit *test)
{
	char *p = ashlar_alloc(SZ_1M, ASHLAR_GFP);
	size_t old_limit;

	KUNIT_ASSERT_NOT_NULL(test, p);
	memset(p, 5, SZ_4K);
	ashlar_trim();
	old_limit = ashlar_set_limit(support_stats().held);
	KUNIT_EXPECT_NULL(test, ashlar_realloc(p, SZ_2M, ASHLAR_GFP));
	ashlar_set_limit(1);
	KUNIT_EXPECT_PTR_EQ(test, ashlar_realloc(p, 9000, ASHLAR_GFP), p);
	ashlar_set_limit(old_limit);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 5, SZ_4K));
	ashlar_free(p);
}

static void the_peak_stays_when_memory_is_freed(struct kunit *test)
{
	size_t held = support_stats().held;
	void *p = ashlar_alloc(SZ_2M, ASHLAR_GFP);
	size_t high = support_stats().held;

	KUNIT_EXPECT_GE(test, high, SZ_2M);
	ashlar_free(p);
	/* A heap and its first extent may be new. */
	KUNIT_EXPECT_LE(test, support_stats().held, held + SZ_32K);
	KUNIT_EXPECT_GE(test, support_stats().peak, high);
}

static void a_refused_request_leaves_the_peak_alone(struct kunit *test)
{
	const ashlar_gfp_t gfp = ASHLAR_GFP | __GFP_NOWARN;
	void *p = ashlar_alloc(SZ_64K, gfp);
	size_t peak, old_limit;

	/* Room below the peak, for a request's descriptor. */
	ashlar_free(ashlar_alloc(SZ_64K, gfp));
	peak = support_stats().peak;

	/* By the system, and then by the limit. */
	KUNIT_EXPECT_NULL(test, ashlar_alloc(1UL << 58, gfp));
	KUNIT_EXPECT_NULL(test, ashlar_realloc(p, 1UL << 58, gfp));
	old_limit = ashlar_set_limit(peak + SZ_1M);
	KUNIT_EXPECT_NULL(test, ashlar_alloc(peak + SZ_2M, gfp));
	KUNIT_EXPECT_NULL(test, ashlar_realloc(p, peak + SZ_2M, gfp));
	ashlar_set_limit(old_limit);
	KUNIT_EXPECT_EQ(test, support_stats().peak, peak);
	ashlar_free(p);
}

static struct kunit_case limit_cases[] = {
	KUNIT_CASE(sizes_are_read_as_people_type_them),
	KUNIT_CASE(nonsense_is_refused),
	KUNIT_CASE(each_size_can_use_what_the_last_one_freed),
	KUNIT_CASE(realloc_stops_at_the_limit_and_keeps_the_block),
	KUNIT_CASE(the_peak_stays_when_memory_is_freed),
	KUNIT_CASE(a_refused_request_leaves_the_peak_alone),
	{}
};

SUPPORT_SUITE("ashlar-limit", limit_cases);

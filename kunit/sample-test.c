// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The heap profiler: its estimates, its sampled blocks and its table. */
#include <ashlar/ashlar.h>
#include <core/sample/sample.h>
#include <core/sample/stacks.h>

#include "support.h"

#define TABLE_SIZE SZ_64K

/* An estimate from so many is off by 2.2%, so 15% is never by chance. */
#define SAMPLES 2048

static int trace_one_frame(u64 *frames, unsigned int max)
{
	frames[0] = (unsigned long)__builtin_return_address(0);
	return 1;
}

static const struct stack_ops ops = { .trace = trace_one_frame };

static struct stack_table *start(struct kunit *test, size_t size,
				 size_t interval)
{
	struct stack_table *table = kunit_kzalloc(test, size, GFP_KERNEL);
	int error;

	KUNIT_ASSERT_NOT_NULL(test, table);
	error = ashlar_sampling_start(table, size, interval, &ops);
	if (error == -EBUSY)
		kunit_skip(test, "sampling is on already");
	KUNIT_ASSERT_EQ(test, error, 0);
	return table;
}

static struct stack_site *site_at(struct stack_table *table, u32 offset)
{
	return (void *)table + offset;
}

static void expect_near(struct kunit *test, u64 estimate, u64 truth)
{
	KUNIT_EXPECT_GE(test, estimate, truth * 85 / 100);
	KUNIT_EXPECT_LE(test, estimate, truth * 115 / 100);
}

static u64 allocated_in(struct stack_table *table)
{
	u32 offset = sizeof(*table);
	u64 sum = 0;

	while (offset < table->end) {
		struct stack_site *site = site_at(table, offset);

		sum += site->node.frame ? 0 : site->allocated;
		offset += site->node.frame ? sizeof(site->node) : sizeof(*site);
	}
	return sum;
}

/* A pair reuses one block, which counting at each refill would never see. */
static void totals_are_unbiased_at_every_size(struct kunit *test)
{
	static const size_t sizes[] = { 300, 1000, 3000, 5000, 100000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct stack_table *table = start(test, TABLE_SIZE, SZ_4K);
		size_t count = SAMPLES * SZ_4K / sizes[i];

		for (size_t n = 0; n < count; n++)
			ashlar_free(ashlar_alloc(sizes[i], ASHLAR_GFP));
		ashlar_sampling_stop();
		expect_near(test, allocated_in(table), count * sizes[i]);
		KUNIT_EXPECT_EQ(test, table->live, 0);
	}
}

static void live_bytes_follow_a_cache(struct kunit *test)
{
	const size_t size = 1000, count = SAMPLES * SZ_4K / size;
	struct ashlar_cache *cache =
		ashlar_cache_create("sampled", size, 0, NULL);
	struct stack_table *table;
	void **last = NULL;

	KUNIT_ASSERT_NOT_NULL(test, cache);
	ashlar_cache_free(cache, ashlar_cache_alloc(cache, ASHLAR_GFP));
	table = start(test, TABLE_SIZE, SZ_4K);
	for (size_t n = 0; n < count; n++) {
		void **object = ashlar_cache_alloc(cache, ASHLAR_GFP);

		*object = last;
		last = object;
	}
	expect_near(test, table->live, count * size);
	KUNIT_EXPECT_EQ(test, support_usage("sampled").objects, count);
	while (last) {
		void **object = last;

		last = *object;
		ashlar_cache_free(cache, object);
	}
	KUNIT_EXPECT_EQ(test, table->live, 0);
	expect_near(test, table->peak, count * size);
	ashlar_sampling_stop();
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static void construct(void *object)
{
	*(long *)object = 42;
}

static void a_sampled_object_is_like_any_other(struct kunit *test)
{
	struct ashlar_cache *cache =
		ashlar_cache_create("made", SZ_4K, 64, construct);
	size_t held = support_held_after_trim();
	struct stack_table *table = start(test, TABLE_SIZE, SZ_4K);
	char *zeroed = ashlar_alloc(5000, ASHLAR_GFP | ASHLAR_ZERO);
	char *aligned = ashlar_alloc_aligned(6000, 2048, ASHLAR_GFP);
	long *made = ashlar_cache_alloc(cache, ASHLAR_GFP);

	KUNIT_EXPECT_EQ(test, table->live, table->peak);
	KUNIT_EXPECT_EQ(test, table->samples, 3);
	KUNIT_EXPECT_NULL(test, memchr_inv(zeroed, 0, 5000));
	KUNIT_EXPECT_GE(test, ashlar_size(zeroed), 5000);
	KUNIT_EXPECT_LE(test, ashlar_size(zeroed), 5120);
	KUNIT_EXPECT_EQ(test, (unsigned long)aligned % 2048, 0);
	KUNIT_EXPECT_EQ(test, *made, 42);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), -EBUSY);

	ashlar_free(zeroed);
	ashlar_free(aligned);
	ashlar_cache_free(cache, made);
	KUNIT_EXPECT_EQ(test, table->live, 0);
	ashlar_sampling_stop();
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), held);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static void a_block_that_is_resized_counts_once(struct kunit *test)
{
	static const size_t sizes[] = { SZ_8K, SZ_128K, SZ_1M, SZ_256K,
					SZ_16K };
	struct stack_table *table = start(test, TABLE_SIZE, SZ_4K);
	void *block = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		block = ashlar_realloc(block, sizes[i], ASHLAR_GFP);
		expect_near(test, table->live, sizes[i] + sizes[i] / 8);
	}
	ashlar_free(block);
	KUNIT_EXPECT_EQ(test, table->live, 0);
	ashlar_sampling_stop();
}

static void arenas_count_as_they_grow(struct kunit *test)
{
	static const unsigned int kinds[] = { 0, ASHLAR_ARENA_CONCURRENT,
					      ASHLAR_ARENA_SAVABLE };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct ashlar_arena *arena =
			ashlar_arena_create("sampled", kinds[i], ASHLAR_GFP);
		struct stack_table *table;

		/* The kernel saves none. */
		if (!arena && kinds[i] == ASHLAR_ARENA_SAVABLE)
			continue;
		table = start(test, TABLE_SIZE, SZ_4K);
		for (int round = 0; round < 2; round++) {
			for (int n = 0; n < 64; n++)
				ashlar_arena_alloc(arena, SZ_16K, 0);
			expect_near(test, table->live,
				    ashlar_arena_reserved(arena));
			ashlar_arena_reset(arena);
			if (!round)
				ashlar_arena_trim(arena);
			KUNIT_EXPECT_EQ(test, table->live >= SZ_1M, round);
		}
		ashlar_arena_destroy(arena);
		KUNIT_EXPECT_EQ(test, table->live, 0);
		ashlar_sampling_stop();
	}
}

static const u64 parse[] = { 0x30, 0x20, 0x10 }, emit[] = { 0x40, 0x20, 0x10 };

static void stacks_share_their_outer_frames(struct kunit *test)
{
	struct stack_table *table = start(test, TABLE_SIZE, SZ_1G);
	u32 site = ashlar_stacks_charge(parse, 3, 1);
	u64 end = table->end;

	KUNIT_EXPECT_EQ(test, ashlar_stacks_charge(parse, 3, 1), site);
	KUNIT_EXPECT_EQ(test, table->end, end);
	KUNIT_EXPECT_NE(test, ashlar_stacks_charge(emit, 3, 1), site);
	KUNIT_EXPECT_EQ(test, table->end - end,
			sizeof(struct stack_node) + sizeof(struct stack_site));
	for (int depth = 0; depth < 3; depth++) {
		site = site_at(table, site)->node.parent;
		KUNIT_EXPECT_EQ(test, site_at(table, site)->node.frame,
				parse[depth]);
	}
	KUNIT_EXPECT_EQ(test, site_at(table, site)->node.parent, 0);
	ashlar_sampling_stop();
}

static void each_site_keeps_its_share_of_the_peak(struct kunit *test)
{
	struct stack_table *table = start(test, TABLE_SIZE, SZ_1G);
	u64 live[4] = {}, at_peak[4] = {}, sum = 0, peak = 0, seed = 1;
	u32 sites[4];

	for (u64 frame = 1; frame <= 4; frame++)
		sites[frame - 1] = ashlar_stacks_charge(&frame, 1, 0);
	for (int step = 0; step < 1000; step++) {
		u64 i = support_random(&seed) % 4, frame = i + 1;
		u64 bytes = support_random(&seed) % 100;

		if (support_random(&seed) % 2 && bytes <= live[i]) {
			ashlar_stacks_uncharge(sites[i], bytes);
			bytes = -bytes;
		} else {
			ashlar_stacks_charge(&frame, 1, bytes);
		}
		live[i] += bytes;
		sum += bytes;
		if (sum > peak)
			memcpy(at_peak, live, sizeof(live));
		peak = max(peak, sum);
		for (i = 0; i < 4; i++)
			KUNIT_EXPECT_EQ(test,
					site_at_peak(table,
						     site_at(table, sites[i])),
					at_peak[i]);
	}
	KUNIT_EXPECT_EQ(test, table->peak, peak);
	ashlar_sampling_stop();
}

static void a_full_table_keeps_the_sums(struct kunit *test)
{
	struct stack_table *table = start(test, 512, SZ_1G);
	u32 first = ashlar_stacks_charge(parse, 3, 10), last = 0;

	for (u64 frame = 1; frame <= 100; frame++)
		last = ashlar_stacks_charge(&frame, 1, 10);
	KUNIT_EXPECT_LE(test, table->end, 512);
	KUNIT_EXPECT_EQ(test, table->live, 1010);
	KUNIT_EXPECT_GT(test, table->dropped, 90);
	KUNIT_EXPECT_EQ(test, site_at(table, last)->live, table->dropped * 10);
	last = site_at(table, last)->node.parent;
	KUNIT_EXPECT_EQ(test, site_at(table, last)->node.frame, FRAME_DROPPED);
	KUNIT_EXPECT_EQ(test, ashlar_stacks_charge(parse, 3, 10), first);
	ashlar_sampling_stop();
}

static void a_child_starts_from_what_is_live(struct kunit *test)
{
	struct stack_table *table = start(test, TABLE_SIZE, SZ_1G);
	u32 kept = ashlar_stacks_charge(parse, 3, 10);
	u32 freed = ashlar_stacks_charge(emit, 3, 500);

	ashlar_stacks_uncharge(freed, 500);
	ashlar_sampling_restart(TABLE_SIZE);
	KUNIT_EXPECT_EQ(test, table->peak, 10);
	KUNIT_EXPECT_EQ(test, allocated_in(table), 10);
	KUNIT_EXPECT_EQ(test, site_at_peak(table, site_at(table, kept)), 10);
	KUNIT_EXPECT_EQ(test, site_at_peak(table, site_at(table, freed)), 0);
	ashlar_sampling_stop();
}

static void bad_settings_are_refused(struct kunit *test)
{
	struct stack_table *table = start(test, TABLE_SIZE, SZ_1G);

	KUNIT_EXPECT_EQ(test, ashlar_sampling_start(table, SZ_4K, SZ_4K, &ops),
			-EBUSY);
	ashlar_sampling_stop();
	KUNIT_EXPECT_EQ(test, ashlar_sampling_start(table, SZ_4K, 4095, &ops),
			-EINVAL);
	KUNIT_EXPECT_EQ(test,
			ashlar_sampling_start(table, SZ_4K, SZ_1G + 1, &ops),
			-EINVAL);
	KUNIT_EXPECT_EQ(test, ashlar_sampling_start(table, 64, SZ_4K, &ops),
			-EINVAL);
}

static struct kunit_case sample_cases[] = {
	KUNIT_CASE(totals_are_unbiased_at_every_size),
	KUNIT_CASE(live_bytes_follow_a_cache),
	KUNIT_CASE(a_sampled_object_is_like_any_other),
	KUNIT_CASE(a_block_that_is_resized_counts_once),
	KUNIT_CASE(arenas_count_as_they_grow),
	KUNIT_CASE(stacks_share_their_outer_frames),
	KUNIT_CASE(each_site_keeps_its_share_of_the_peak),
	KUNIT_CASE(a_full_table_keeps_the_sums),
	KUNIT_CASE(a_child_starts_from_what_is_live),
	KUNIT_CASE(bad_settings_are_refused),
	{}
};

SUPPORT_SUITE("ashlar-sample", sample_cases);

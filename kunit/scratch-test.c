// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The page runs that a heap keeps for a loop's buffers. */
#include <ashlar/alloc.h>
#include <linux/mm.h>

#include <core/base/shadow.h>
#include "support.h"

#define SIZE 100000
#define ROUNDS 32

static void use_buffers(size_t count)
{
	void *buffers[2];

	for (int round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < count; i++)
			buffers[i] = memset(ashlar_alloc(SIZE << i, ASHLAR_GFP),
					    1, 64);
		for (size_t i = 0; i < count; i++)
			ashlar_free(buffers[i]);
	}
}

/* So that the heap is in the bytes held, which it returns. */
static size_t start_heap(void)
{
	ashlar_trim();
	for (int round = 0; round < ROUNDS; round++)
		ashlar_free(ashlar_alloc(1, ASHLAR_GFP));
	return support_stats().held;
}

static void keep_and_trim(unsigned int cpu, void *arg)
{
	size_t trimmed = support_held_after_trim(), held = start_heap();
	size_t live = support_usage("large").objects;
	struct kunit *test = arg;

	use_buffers(2);
	KUNIT_EXPECT_GE(test, support_stats().held, held + 2 * SIZE);
	KUNIT_EXPECT_EQ(test, support_usage("large").objects, live);
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), trimmed);
}

static void a_loop_s_buffers_are_kept_until_a_trim(struct kunit *test)
{
	support_run_on(test, 0, keep_and_trim, test);
}

static void ask_for_zeroes(unsigned int cpu, void *arg)
{
	struct kunit *test = arg;
	void *p;

	start_heap();
	use_buffers(1);
	p = ashlar_alloc(SIZE, ASHLAR_GFP | ASHLAR_ZERO);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, SIZE));
	ashlar_free(p);
}

static void a_zeroed_buffer_is_zero(struct kunit *test)
{
	support_run_on(test, 0, ask_for_zeroes, test);
}

static void ask_for_alignment(unsigned int cpu, void *arg)
{
	size_t held = start_heap();
	struct kunit *test = arg;

	/* A kept run of each alignment is offered to the next. */
	for (size_t align = SZ_8K; align <= SZ_1M; align *= 2) {
		for (int round = 0; round < ROUNDS; round++) {
			void *p = ashlar_alloc_aligned(SIZE, align, ASHLAR_GFP);

			KUNIT_EXPECT_TRUE(
				test, p && IS_ALIGNED((unsigned long)p, align));
			ashlar_free(p);
		}
		KUNIT_EXPECT_GE(test, support_stats().held, held + SIZE);
	}
}

static void aligned_buffers_are_kept_too(struct kunit *test)
{
	support_run_on(test, 0, ask_for_alignment, test);
}

static void end_a_phase(unsigned int cpu, void *arg)
{
	size_t held = start_heap();
	struct kunit *test = arg;
	void *blocks[ROUNDS];

	use_buffers(1);
	for (int i = 0; i < ROUNDS; i++)
		blocks[i] = ashlar_alloc(SIZE, ASHLAR_GFP);
	for (int i = 0; i < ROUNDS; i++)
		ashlar_free(blocks[i]);
	KUNIT_EXPECT_LT(test, support_stats().held, held + SIZE);
}

static void many_blocks_of_one_size_leave_none_behind(struct kunit *test)
{
	support_run_on(test, 0, end_a_phase, test);
}

static void ask_for_less(unsigned int cpu, void *arg)
{
	struct kunit *test = arg;
	void *first, *second, *whole;
	size_t held;

	start_heap();
	use_buffers(1);
	held = support_stats().held;
	first = ashlar_alloc(SIZE / 2, ASHLAR_GFP);
	second = ashlar_alloc(SIZE * 2 / 5, ASHLAR_GFP);
	KUNIT_EXPECT_LT(test, ashlar_size(first), SIZE * 3 / 4);
	/* Their descriptors may need a page. */
	KUNIT_EXPECT_LE(test, support_stats().held, held + PAGE_SIZE);
	ashlar_free(first);
	ashlar_free(second);
	whole = ashlar_alloc(SIZE, ASHLAR_GFP);
	KUNIT_EXPECT_PTR_EQ(test, whole, first);
	KUNIT_EXPECT_LE(test, support_stats().held, held + PAGE_SIZE);
	ashlar_free(whole);
}

static void smaller_buffers_are_cut_from_a_run_and_rejoin(struct kunit *test)
{
	if (PAGE_SIZE > SZ_4K)
		kunit_skip(test, "needs small pages");
	support_run_on(test, 0, ask_for_less, test);
}

static void grow_into_the_rest(unsigned int cpu, void *arg)
{
	const gfp_t zeroed = ASHLAR_GFP | ASHLAR_ZERO;
	struct kunit *test = arg;
	size_t held, size;
	void *p, *grown;

	start_heap();
	for (int round = 0; round < ROUNDS; round++)
		ashlar_free(
			memset(ashlar_alloc(SZ_512K, ASHLAR_GFP), 1, SZ_512K));
	p = ashlar_alloc(SIZE, ASHLAR_GFP);
	size = ashlar_size(p);
	held = support_stats().held;
	grown = ashlar_realloc(p, 2 * SIZE, zeroed);
	KUNIT_EXPECT_NULL(test, memchr_inv(grown + size, 0, 2 * SIZE - size));
	/* A block with a red zone always moves. */
	if (!ASHLAR_SHADOWED) {
		KUNIT_EXPECT_PTR_EQ(test, grown, p);
		KUNIT_EXPECT_EQ(test, support_stats().held, held);
	}
	ashlar_free(grown);
}

static void a_buffer_grows_into_the_rest_of_its_run(struct kunit *test)
{
	support_run_on(test, 0, grow_into_the_rest, test);
}

static void free_an_old_block(unsigned int cpu, void *arg)
{
	size_t held = start_heap();
	void *old = ashlar_alloc(3 * SIZE, ASHLAR_GFP);
	struct kunit *test = arg;

	use_buffers(1);
	ashlar_free(old);
	KUNIT_EXPECT_LT(test, support_stats().held, held + SIZE);
}

static void freeing_a_long_lived_block_ends_the_loop(struct kunit *test)
{
	support_run_on(test, 0, free_an_old_block, test);
}

#define NR_MIXED 4

/* Each is filled with its number, so that one that overlaps another shows. */
static void mix_buffers(unsigned int cpu, void *arg)
{
	size_t trimmed = support_held_after_trim(), held = start_heap();
	struct ashlar_usage before = support_usage("large");
	size_t sizes[NR_MIXED] = {}, most = 0, damaged = 0;
	void *buffers[NR_MIXED] = {};
	struct kunit *test = arg;
	u64 seed = 1;

	for (int step = 0; step < 600; step++) {
		u64 bits = support_random(&seed);
		size_t i = bits % NR_MIXED,
		       size = SIZE / 2 + (bits >> 32) % SIZE;

		damaged += !!memchr_inv(buffers[i], i, sizes[i]);
		if (buffers[i] && (bits >> 8) % 4) {
			ashlar_free(buffers[i]);
			buffers[i] = NULL;
			sizes[i] = 0;
			continue;
		}
		buffers[i] = ashlar_realloc(buffers[i], size, ASHLAR_GFP);
		memset(buffers[i], i, size);
		sizes[i] = size;
		most = max(most, support_stats().held);
	}
	for (size_t i = 0; i < NR_MIXED; i++)
		ashlar_free(buffers[i]);
	KUNIT_EXPECT_EQ(test, damaged, 0);
	KUNIT_EXPECT_LT(test, most, held + (NR_MIXED + 2) * SZ_256K + SZ_1M);
	KUNIT_EXPECT_EQ(test, support_usage("large").objects, before.objects);
	KUNIT_EXPECT_EQ(test, support_usage("large").reserved, before.reserved);
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), trimmed);
}

static void buffers_of_any_size_and_order_stay_apart(struct kunit *test)
{
	support_run_on(test, 0, mix_buffers, test);
}

static struct kunit_case scratch_cases[] = {
	KUNIT_CASE(a_loop_s_buffers_are_kept_until_a_trim),
	KUNIT_CASE(a_zeroed_buffer_is_zero),
	KUNIT_CASE(aligned_buffers_are_kept_too),
	KUNIT_CASE(many_blocks_of_one_size_leave_none_behind),
	KUNIT_CASE(smaller_buffers_are_cut_from_a_run_and_rejoin),
	KUNIT_CASE(a_buffer_grows_into_the_rest_of_its_run),
	KUNIT_CASE(freeing_a_long_lived_block_ends_the_loop),
	KUNIT_CASE(buffers_of_any_size_and_order_stay_apart),
	{}
};

SUPPORT_SUITE("ashlar-scratch", scratch_cases);

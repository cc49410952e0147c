// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The page runs that a heap keeps for a loop's buffers. */
#include <ashlar/alloc.h>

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

static struct kunit_case scratch_cases[] = {
	KUNIT_CASE(a_loop_s_buffers_are_kept_until_a_trim),
	KUNIT_CASE(a_zeroed_buffer_is_zero),
	KUNIT_CASE(aligned_buffers_are_kept_too),
	KUNIT_CASE(many_blocks_of_one_size_leave_none_behind),
	{}
};

SUPPORT_SUITE("ashlar-scratch", scratch_cases);

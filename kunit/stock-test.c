// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The free pages and descriptors that a CPU keeps for its slabs and blocks. */
#include <ashlar/alloc.h>
#include <core/base/tuning.h>
#include <core/slab/descriptor.h>

#include "support.h"

#define SIZE 100000
#define ROUNDS 64
#define NR_BLOCKS 64

/* A heap, a sheet of descriptors, and the rest of their extent. */
#define BOOKKEEPING (MIN_STOCK + 4 * PAGE_SIZE)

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

static void keep_and_trim(unsigned int cpu, void *arg)
{
	size_t held = support_held_after_trim();
	size_t live = support_usage("large").objects;
	struct kunit *test = arg;

	use_buffers(2);
	KUNIT_EXPECT_GE(test, support_stats().held, held + 3 * SIZE);
	KUNIT_EXPECT_EQ(test, support_usage("large").objects, live);
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), held);
}

static void a_loop_s_buffers_are_kept_until_a_trim(struct kunit *test)
{
	support_run_on(test, 0, keep_and_trim, test);
}

static void use_one_buffer(unsigned int cpu, void *arg)
{
	size_t held = support_held_after_trim();
	struct kunit *test = arg;

	ashlar_free(ashlar_alloc(SIZE, ASHLAR_GFP));
	KUNIT_EXPECT_LE(test, support_stats().held, held + BOOKKEEPING);
}

static void a_buffer_that_is_used_once_is_not_kept(struct kunit *test)
{
	support_run_on(test, 0, use_one_buffer, test);
}

static void ask_for_zeroes(unsigned int cpu, void *arg)
{
	struct kunit *test = arg;
	void *p;

	use_buffers(1);
	p = ashlar_alloc(SIZE, ASHLAR_GFP | ASHLAR_ZERO);
	KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, SIZE));
	ashlar_free(p);
}

static void a_zeroed_buffer_is_zero(struct kunit *test)
{
	support_run_on(test, 0, ask_for_zeroes, test);
}

struct handover {
	struct kunit *test;
	size_t held;
	size_t bound;
	void *blocks[NR_BLOCKS];
};

static void make_blocks(unsigned int cpu, void *arg)
{
	struct handover *handover = arg;

	for (int i = 0; i < NR_BLOCKS; i++)
		handover->blocks[i] = ashlar_alloc(SIZE, ASHLAR_GFP);
}

static void free_blocks(unsigned int cpu, void *arg)
{
	struct handover *handover = arg;

	for (int i = 0; i < NR_BLOCKS; i++)
		ashlar_free(handover->blocks[i]);
	KUNIT_EXPECT_LE(handover->test, support_stats().held,
			handover->held + handover->bound + BOOKKEEPING);
}

static void make_and_free_blocks(unsigned int cpu, void *arg)
{
	for (int round = 0; round < 3; round++) {
		make_blocks(cpu, arg);
		free_blocks(cpu, arg);
	}
}

static void a_stock_stays_within_its_bound(struct kunit *test)
{
	struct handover handover = { .test = test,
				     .held = support_held_after_trim(),
				     .bound = MAX_STOCK };

	support_run_on(test, 0, make_and_free_blocks, &handover);
}

/* The consumer has a heap, from its first allocation, but has taken no run. */
static void consume_blocks(unsigned int cpu, void *arg)
{
	ashlar_free(ashlar_alloc(1, ASHLAR_GFP));
	free_blocks(cpu, arg);
}

static void a_cpu_that_only_frees_keeps_no_blocks(struct kunit *test)
{
	struct handover handover = { .test = test,
				     .held = support_held_after_trim(),
				     .bound = MIN_STOCK };

	support_need_cpus(test);
	support_run_on(test, 0, make_blocks, &handover);
	ashlar_trim();
	support_run_on(test, 1, consume_blocks, &handover);
}

/* Each block is full of its slot's number, at both ends and in the middle. */
static void churn(unsigned int cpu, void *arg)
{
	struct kunit *test = arg;
	size_t sizes[5] = {};
	u8 *blocks[5] = {};
	u64 seed = cpu;

	for (int step = 0; step < 2000; step++) {
		u64 bits = support_random(&seed);
		size_t slot = bits % ARRAY_SIZE(blocks), size = sizes[slot];
		u8 *p = blocks[slot];

		for (int i = 0; p && i < 3; i++)
			KUNIT_EXPECT_EQ(test, p[i * (size - 1) / 2], slot);
		ashlar_free(p);
		size = SZ_32K + 1 + (bits >> 8) % SZ_128K;
		p = ashlar_alloc(size, ASHLAR_GFP);
		for (int i = 0; p && i < 3; i++)
			p[i * (size - 1) / 2] = slot;
		blocks[slot] = p;
		sizes[slot] = size;
	}
	for (size_t slot = 0; slot < ARRAY_SIZE(blocks); slot++)
		ashlar_free(blocks[slot]);
}

static void buffers_of_any_size_and_order_stay_apart(struct kunit *test)
{
	size_t held = support_held_after_trim();

	support_run_on_all(test, churn, test);
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), held);
}

static struct kunit_case stock_cases[] = {
	KUNIT_CASE(a_loop_s_buffers_are_kept_until_a_trim),
	KUNIT_CASE(a_buffer_that_is_used_once_is_not_kept),
	KUNIT_CASE(a_zeroed_buffer_is_zero),
	KUNIT_CASE(a_stock_stays_within_its_bound),
	KUNIT_CASE(a_cpu_that_only_frees_keeps_no_blocks),
	KUNIT_CASE(buffers_of_any_size_and_order_stay_apart),
	{}
};

SUPPORT_SUITE("ashlar-stock", stock_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Bins, slabs and their ownership, within a CPU and between CPUs. */
#include <ashlar/alloc.h>
#include <linux/atomic.h>
#include <linux/sizes.h>

#include "support.h"

#define BATCH 8192
#define SIZE 200

struct batch {
	struct kunit *test;
	/* Every ->keep'th block is spared by free_batch(), if it is not 0. */
	unsigned int keep;
	void *blocks[BATCH];
};

static struct batch *new_batch(struct kunit *test)
{
	struct batch *batch = kunit_kzalloc(test, sizeof(*batch), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, batch);
	batch->test = test;
	ashlar_trim();
	return batch;
}

static void fill_batch(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;

	for (unsigned int i = 0; i < BATCH; i++) {
		if (!batch->blocks[i])
			batch->blocks[i] = ashlar_alloc(SIZE, ASHLAR_GFP);
		KUNIT_EXPECT_NOT_NULL(batch->test, batch->blocks[i]);
	}
}

static void free_batch(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;

	for (unsigned int i = 0; i < BATCH; i++) {
		if (batch->keep && i % batch->keep == 0)
			continue;
		ashlar_free(batch->blocks[i]);
		batch->blocks[i] = NULL;
	}
}

static size_t slab_bytes(void)
{
	return support_usage("size").reserved;
}

static void expect_lifo(unsigned int cpu, void *arg)
{
	struct kunit *test = arg;
	void *first = ashlar_alloc(SIZE, ASHLAR_GFP);
	void *second = ashlar_alloc(SIZE, ASHLAR_GFP);

	KUNIT_EXPECT_GT(test, (unsigned long)second, (unsigned long)first);
	ashlar_free(second);
	ashlar_free(first);
	KUNIT_EXPECT_PTR_EQ(test, ashlar_alloc(SIZE, ASHLAR_GFP), first);
	ashlar_free(first);
}

static void new_blocks_ascend_and_the_last_freed_comes_first(struct kunit *test)
{
	ashlar_trim();
	support_run_on(test, 0, expect_lifo, test);
}

static void fill_and_empty(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;
	struct kunit *test = batch->test;
	size_t before = slab_bytes();

	fill_batch(0, batch);
	KUNIT_EXPECT_GE(test, slab_bytes() - before, BATCH * SIZE);
	KUNIT_EXPECT_LE(test, slab_bytes() - before, BATCH * SIZE * 5 / 4);
	free_batch(0, batch);
	KUNIT_EXPECT_LE(test, slab_bytes() - before, BATCH * SIZE / 4);
	KUNIT_EXPECT_GT(test, ashlar_trim(), 0);
	KUNIT_EXPECT_EQ(test, slab_bytes(), before);
}

static void empty_slabs_go_back_without_a_trim(struct kunit *test)
{
	support_run_on(test, 0, fill_and_empty, new_batch(test));
}

static void another_cpu_can_free_everything(struct kunit *test)
{
	struct batch *batch = new_batch(test);
	struct ashlar_usage before = support_usage("size");

	support_run_on(test, 0, fill_batch, batch);
	KUNIT_EXPECT_EQ(test, support_usage("size").objects,
			before.objects + BATCH);
	support_run_on(test, 1, free_batch, batch);
	KUNIT_EXPECT_EQ(test, support_usage("size").objects, before.objects);
	ashlar_trim();
	KUNIT_EXPECT_EQ(test, slab_bytes(), before.reserved);
}

/* Stays on its CPU, and alive, while the other one fills the holes. */
static void make_holes(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;

	batch->keep = 16;
	free_batch(cpu, batch);
	support_run_on(batch->test, 1, fill_batch, batch);
}

/* No slab empties, so the freeing CPU must pass the holes on, not hoard them. */
static void holes_made_by_another_cpu_are_reused(struct kunit *test)
{
	struct batch *batch = new_batch(test);
	size_t before = slab_bytes(), full;

	support_run_on(test, 0, fill_batch, batch);
	full = slab_bytes();
	support_run_on(test, 0, make_holes, batch);
	KUNIT_EXPECT_LE(test, slab_bytes(), full + SZ_256K + SZ_64K);

	batch->keep = 0;
	free_batch(0, batch);
	ashlar_trim();
	KUNIT_EXPECT_EQ(test, slab_bytes(), before);
}

/* Blocks change hands through shared slots, each carrying its own address. */
static void trade_blocks(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;
	unsigned int damaged = 0;
	u64 seed = cpu;

	for (unsigned int round = 0; round < 20000; round++) {
		u64 bits = support_random(&seed);
		bool filling = round / 2500 % 2 == 0;
		void **block = NULL;

		if (filling) {
			block = ashlar_alloc(32 << bits % 8, ASHLAR_GFP);
			damaged += !block;
		}
		if (block)
			block[0] = block[3] = block;
		block = xchg(&batch->blocks[(bits >> 8) % 2048], block);
		damaged += block && (block[0] != block || block[3] != block);
		ashlar_free(block);
		if (round % 4000 == 0)
			ashlar_trim();
	}
	KUNIT_EXPECT_EQ(batch->test, damaged, 0);
}

static void cpus_trade_blocks_while_draining(struct kunit *test)
{
	struct batch *batch = new_batch(test);
	struct ashlar_usage before = support_usage("size");

	support_run_on_all(test, trade_blocks, batch);
	free_batch(0, batch);
	ashlar_trim();
	KUNIT_EXPECT_EQ(test, support_usage("size").objects, before.objects);
	KUNIT_EXPECT_EQ(test, slab_bytes(), before.reserved);
}

static struct kunit_case heap_cases[] = {
	KUNIT_CASE(new_blocks_ascend_and_the_last_freed_comes_first),
	KUNIT_CASE(empty_slabs_go_back_without_a_trim),
	KUNIT_CASE(another_cpu_can_free_everything),
	KUNIT_CASE(holes_made_by_another_cpu_are_reused),
	KUNIT_CASE(cpus_trade_blocks_while_draining),
	{}
};

SUPPORT_SUITE("ashlar-heap", heap_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Getting pages back from the bins of any CPU, and from slabs with survivors. */
#include <ashlar/alloc.h>
#include <core/alloc/redzone.h>
#include <core/base/limit.h>
#include <core/base/tuning.h>
#include <core/report/verify.h>

#include "support.h"

/* A class that nothing else here uses, and as many as its bin keeps. */
#define MARKER_STRIDE 20480
#define NR_MARKERS 3

#define NR_BLOCKS 256

struct scene {
	struct kunit *test;
	void (*act)(struct scene *scene);
	atomic_t idling, done;
	size_t stride;
	void *blocks[NR_BLOCKS];
};

static void *alloc_stride(size_t stride)
{
	return ashlar_alloc(stride - REDZONE_SIZE, ASHLAR_GFP);
}

static void pick_class(const struct ashlar_usage *usage, void *data)
{
	struct ashlar_usage *wanted = data;

	if (usage->kind == ASHLAR_USAGE_CLASS &&
	    usage->object_size == wanted->object_size)
		*wanted = *usage;
}

static struct ashlar_usage class_usage(size_t stride)
{
	struct ashlar_usage usage = { .object_size = stride };

	ashlar_for_each_usage(pick_class, &usage);
	return usage;
}

/* Free objects in this CPU's bin, whose slabs go when that is drained. */
static void leave_markers(void)
{
	void *markers[NR_MARKERS];

	for (int i = 0; i < NR_MARKERS; i++)
		markers[i] = alloc_stride(MARKER_STRIDE);
	for (int i = 0; i < NR_MARKERS; i++)
		ashlar_free(markers[i]);
}

static bool markers_remain(void)
{
	return class_usage(MARKER_STRIDE).slabs;
}

/* Grows by a step in blocks of @size, and frees them again. */
static void grow(size_t size)
{
	void **list = NULL, **block;

	for (size_t sum = 0; sum < RECLAIM_STEP + SZ_128K; sum += size) {
		block = ashlar_alloc(size, ASHLAR_GFP);
		if (!block)
			break;
		*block = list;
		list = block;
	}
	while ((block = list)) {
		list = *block;
		ashlar_free(block);
	}
}

/* Starts with no heap anywhere. */
static struct scene *new_scene(struct kunit *test,
			       void (*act)(struct scene *scene))
{
	struct scene *scene = kunit_kzalloc(test, sizeof(*scene), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, scene);
	scene->test = test;
	scene->act = act;
	ashlar_trim();
	return scene;
}

static void act_alone(unsigned int cpu, void *arg)
{
	struct scene *scene = arg;

	scene->act(scene);
}

/* The idle worker stays, or in user space its CPU would go offline. */
static void act_or_idle(unsigned int cpu, void *arg)
{
	struct scene *scene = arg;

	if (cpu) {
		leave_markers();
		atomic_inc_return(&scene->idling);
		while (!atomic_read(&scene->done))
			cond_resched();
		/* It can go on, with a new heap. */
		leave_markers();
		KUNIT_EXPECT_TRUE(scene->test, markers_remain());
		return;
	}
	while (atomic_read_acquire(&scene->idling) < SUPPORT_CPUS - 1)
		cond_resched();
	KUNIT_EXPECT_TRUE(scene->test, markers_remain());
	act_alone(cpu, scene);
	KUNIT_EXPECT_FALSE(scene->test, markers_remain());
	atomic_inc_return(&scene->done);
}

static void expect_idle_cpu_reached(struct kunit *test,
				    void (*act)(struct scene *scene))
{
	support_need_cpus(test);
	support_run_on_all(test, act_or_idle, new_scene(test, act));
}

static void trim(struct scene *scene)
{
	ashlar_trim();
}

static void a_trim_reaches_an_idle_cpu(struct kunit *test)
{
	expect_idle_cpu_reached(test, trim);
}

static void alloc_at_limit(struct scene *scene, size_t size)
{
	size_t old_limit = ashlar_set_limit(support_stats().held);
	void *p = ashlar_alloc(size, ASHLAR_GFP);

	ashlar_set_limit(old_limit);
	KUNIT_EXPECT_NOT_NULL(scene->test, p);
	ashlar_free(p);
}

static void need_slab(struct scene *scene)
{
	alloc_at_limit(scene, 3000);
}

static void need_page_run(struct scene *scene)
{
	alloc_at_limit(scene, 40000);
}

static void a_failing_allocation_reaches_an_idle_cpu(struct kunit *test)
{
	expect_idle_cpu_reached(test, need_slab);
	expect_idle_cpu_reached(test, need_page_run);
}

static void grow_then_trim(struct scene *scene)
{
	grow(3000);
	grow(40000);
	KUNIT_EXPECT_TRUE(scene->test, markers_remain());
	ashlar_trim();
}

static void growth_leaves_other_cpus_alone(struct kunit *test)
{
	expect_idle_cpu_reached(test, grow_then_trim);
}

static void grow_by_each_kind(struct scene *scene)
{
	static const size_t sizes[] = { 3000, 40000 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		leave_markers();
		KUNIT_EXPECT_TRUE(scene->test, markers_remain());
		grow(sizes[i]);
		KUNIT_EXPECT_FALSE(scene->test, markers_remain());
	}
}

static void growth_frees_the_caller_s_idle_slabs(struct kunit *test)
{
	support_run_on(test, 0, act_alone, new_scene(test, grow_by_each_kind));
}

/* Each round stays within a step, though all of them take many. */
static void oscillate(struct scene *scene)
{
	leave_markers();
	for (int round = 0; round < 32; round++) {
		for (int i = 0; i < 6; i++)
			scene->blocks[i] = alloc_stride(i % 2 ? 40960 : 5120);
		for (int i = 0; i < 6; i++)
			ashlar_free(scene->blocks[i]);
	}
	KUNIT_EXPECT_TRUE(scene->test, markers_remain());
}

static void oscillating_drains_nothing(struct kunit *test)
{
	support_run_on(test, 0, act_alone, new_scene(test, oscillate));
}

/* Puts a block, full of its index, in each of the first @count empty places. */
static void fill_blocks(struct scene *scene, size_t count)
{
	for (int i = 0; i < NR_BLOCKS && count; i++) {
		if (scene->blocks[i])
			continue;
		scene->blocks[i] = alloc_stride(scene->stride);
		KUNIT_EXPECT_NOT_NULL(scene->test, scene->blocks[i]);
		if (scene->blocks[i])
			memset(scene->blocks[i], i,
			       scene->stride - REDZONE_SIZE);
		count--;
	}
}

/* Spares every @keep'th block unless that is 0, and returns how many. */
static size_t free_blocks(struct scene *scene, unsigned int keep)
{
	size_t spared = 0;

	for (int i = 0; i < NR_BLOCKS; i++) {
		if (!scene->blocks[i])
			continue;
		KUNIT_EXPECT_NULL(scene->test,
				  memchr_inv(scene->blocks[i], i,
					     scene->stride - REDZONE_SIZE));
		if (keep && i % keep == 0) {
			spared++;
			continue;
		}
		ashlar_free(scene->blocks[i]);
		scene->blocks[i] = NULL;
	}
	return spared;
}

/* Leaves blocks that are a few pages apart, and returns how many. */
static size_t leave_survivors(struct scene *scene)
{
	fill_blocks(scene, NR_BLOCKS);
	return free_blocks(scene, (3 * PAGE_SIZE / scene->stride + 4) | 1);
}

static bool any_slab_has_holes(const struct scene *scene)
{
	for (int i = 0; i < NR_BLOCKS; i++)
		if (scene->blocks[i] && slab_of(scene->blocks[i])->holes)
			return true;
	return false;
}

/* The bytes of the pages that survivors lie in. No two share a page. */
static size_t pinned_bytes(const struct scene *scene)
{
	size_t bytes = 0;

	for (int i = 0; i < NR_BLOCKS; i++)
		if (scene->blocks[i])
			bytes += PAGE_ALIGN((unsigned long)scene->blocks[i] %
						    PAGE_SIZE +
					    scene->stride);
	return bytes;
}

static void trim_around_survivors(struct scene *scene)
{
	size_t held = support_held_after_trim(), survivors;
	struct kunit *test = scene->test;
	struct ashlar_usage usage;

	survivors = leave_survivors(scene);
	ashlar_trim();
	usage = class_usage(scene->stride);
	KUNIT_EXPECT_TRUE(test, any_slab_has_holes(scene));
	KUNIT_EXPECT_EQ(test, usage.objects, survivors);
	KUNIT_EXPECT_EQ(test, usage.reserved, pinned_bytes(scene));
	KUNIT_EXPECT_TRUE(test, ashlar_verify_heap(true));

	/* What is left serves just as many as the statistics say. */
	fill_blocks(scene, usage.capacity - survivors);
	KUNIT_EXPECT_EQ(test, class_usage(scene->stride).slabs, usage.slabs);
	fill_blocks(scene, 1);
	KUNIT_EXPECT_EQ(test, class_usage(scene->stride).slabs,
			usage.slabs + 1);

	/* New slabs may lie in the holes, and their objects share a bin. */
	fill_blocks(scene, NR_BLOCKS);
	free_blocks(scene, 0);
	KUNIT_EXPECT_EQ(test, support_held_after_trim(), held);
	usage = class_usage(scene->stride);
	KUNIT_EXPECT_EQ(test, usage.slabs + usage.capacity + usage.reserved, 0);
}

static void a_trim_leaves_only_the_pages_of_survivors(struct kunit *test)
{
	static const size_t strides[] = { 2048, 4096, 416, 1280, 3072, 5120 };
	struct scene *scene = new_scene(test, trim_around_survivors);

	for (size_t i = 0; i < ARRAY_SIZE(strides); i++) {
		scene->stride = strides[i];
		support_run_on(test, 0, act_alone, scene);
	}
}

/* The slabs that this CPU still owns are left as they are. */
static void grow_around_survivors(struct scene *scene)
{
	scene->stride = 3072;
	leave_survivors(scene);
	KUNIT_EXPECT_FALSE(scene->test, any_slab_has_holes(scene));
	grow(40000);
	KUNIT_EXPECT_TRUE(scene->test, any_slab_has_holes(scene));
	KUNIT_EXPECT_LE(scene->test, class_usage(scene->stride).reserved,
			pinned_bytes(scene) + MAX_OWNED);
	free_blocks(scene, 0);
}

static void growth_shrinks_sparse_slabs(struct kunit *test)
{
	support_run_on(test, 0, act_alone,
		       new_scene(test, grow_around_survivors));
}

static struct kunit_case reclaim_cases[] = {
	KUNIT_CASE(a_trim_reaches_an_idle_cpu),
	KUNIT_CASE(a_failing_allocation_reaches_an_idle_cpu),
	KUNIT_CASE(growth_leaves_other_cpus_alone),
	KUNIT_CASE(growth_frees_the_caller_s_idle_slabs),
	KUNIT_CASE(oscillating_drains_nothing),
	KUNIT_CASE(a_trim_leaves_only_the_pages_of_survivors),
	KUNIT_CASE(growth_shrinks_sparse_slabs),
	{}
};

SUPPORT_SUITE("ashlar-reclaim", reclaim_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Races Ashlar against SLUB. Reading ashlar-bench/WORKLOAD/ALLOCATOR in debugfs
 * runs one side and gives: nanoseconds, objects, bytes held, bytes asked for.
 * Under QEMU's -icount shift=0 a nanosecond is an instruction.
 *
 * A workload is written once and inlined for each allocator, so that neither
 * pays for an indirect call and kmalloc() sees constant sizes as constants.
 */
#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <ashlar/ashlar.h>

#define BATCH 10000
#define ROUNDS 20
#define SMALL_SIZE 64
#define CACHE_SIZE 104

enum allocator {
	SLUB,
	ASHLAR
};

static struct {
	u64 time;
	long held;
	long asked;
	long free_before;
	bool failed;
} result;

static void *objects[BATCH];
static u16 sizes[ROUNDS + 1][BATCH];
static u16 victims[ROUNDS][BATCH];
static struct dentry *directory;
static DEFINE_MUTEX(running);

/* The page allocator's view, which treats both sides alike. */
static long free_bytes(void)
{
	long pages = 0;
	int i, cpu;

	for (i = 0; i < MAX_NR_ZONES; i++) {
		struct zone *zone = &NODE_DATA(0)->node_zones[i];

		if (!populated_zone(zone))
			continue;
		pages += zone_page_state_snapshot(zone, NR_FREE_PAGES);
		for_each_online_cpu(cpu)
			pages += per_cpu_ptr(zone->per_cpu_pageset, cpu)->count;
	}
	return pages * PAGE_SIZE;
}

/* Each doubling from @least upwards gets the same share of the sizes. */
static void draw_sizes(unsigned int least, unsigned int doublings)
{
	struct rnd_state random;
	unsigned int round, i, base;

	prandom_seed_state(&random, 1);
	for (round = 0; round <= ROUNDS; round++) {
		for (i = 0; i < BATCH; i++) {
			base = least << prandom_u32_state(&random) % doublings;
			base += prandom_u32_state(&random) % base;
			sizes[round][i] = base;
		}
	}
	for (round = 0; round < ROUNDS; round++)
		for (i = 0; i < BATCH; i++)
			victims[round][i] = prandom_u32_state(&random) % BATCH;
}

static void start_clock(void)
{
	result.time -= ktime_get_ns();
}

static void stop_clock(void)
{
	result.time += ktime_get_ns();
}

/* To be called, off the clock, while a whole batch is live. */
static void weigh(long asked)
{
	result.held = result.free_before - free_bytes();
	result.asked = asked;
	for (int i = 0; i < BATCH; i++)
		result.failed |= !objects[i];
}

static __always_inline void *get(enum allocator allocator, size_t size)
{
	if (allocator == ASHLAR)
		return ashlar_alloc(size, GFP_KERNEL);
	return kmalloc(size, GFP_KERNEL);
}

static __always_inline void put(enum allocator allocator, void *object)
{
	if (allocator == ASHLAR)
		ashlar_free(object);
	else
		kfree(object);
}

static __always_inline void get_batch(enum allocator allocator)
{
	for (int i = 0; i < BATCH; i++)
		objects[i] = get(allocator, SMALL_SIZE);
}

static __always_inline void put_batch(enum allocator allocator)
{
	for (int i = 0; i < BATCH; i++)
		put(allocator, objects[i]);
}

/* One object comes and goes, beside a batch that stays. */
static __always_inline void pairs(enum allocator allocator)
{
	get_batch(allocator);
	start_clock();
	for (int i = 0; i < ROUNDS * BATCH; i++) {
		void *object = get(allocator, SMALL_SIZE);

		if (unlikely(!object))
			result.failed = true;
		put(allocator, object);
	}
	stop_clock();
	weigh(BATCH * SMALL_SIZE);
	put_batch(allocator);
}

static __always_inline void batches(enum allocator allocator)
{
	for (int round = 0; round < ROUNDS; round++) {
		start_clock();
		get_batch(allocator);
		stop_clock();
		weigh(BATCH * SMALL_SIZE);
		start_clock();
		put_batch(allocator);
		stop_clock();
	}
}

/* Objects of 16 bytes to 4 KiB, replaced at random. */
static __always_inline void mixed(enum allocator allocator)
{
	u16 *live_size = sizes[ROUNDS];
	long asked = 0;
	int round, i;

	draw_sizes(16, 8);
	for (i = 0; i < BATCH; i++)
		objects[i] = get(allocator, live_size[i]);
	for (round = 0; round < ROUNDS; round++) {
		start_clock();
		for (i = 0; i < BATCH; i++) {
			void **victim = &objects[victims[round][i]];

			put(allocator, *victim);
			*victim = get(allocator, sizes[round][i]);
		}
		stop_clock();
		for (i = 0; i < BATCH; i++)
			live_size[victims[round][i]] = sizes[round][i];
	}
	for (i = 0; i < BATCH; i++)
		asked += live_size[i];
	weigh(asked);
	put_batch(allocator);
}

static __always_inline void *cache_get(enum allocator allocator, void *cache)
{
	if (allocator == ASHLAR)
		return ashlar_cache_alloc(cache, GFP_KERNEL);
	return kmem_cache_alloc(cache, GFP_KERNEL);
}

static __always_inline void cache_put(enum allocator allocator, void *cache,
				      void *object)
{
	if (allocator == ASHLAR)
		ashlar_cache_free(cache, object);
	else
		kmem_cache_free(cache, object);
}

static __always_inline void named(enum allocator allocator)
{
	void *cache;
	int round, i;

	if (allocator == ASHLAR)
		cache = ashlar_cache_create("bench", CACHE_SIZE, 8, NULL);
	else
		cache = kmem_cache_create("bench", CACHE_SIZE, 8, 0, NULL);
	result.failed = !cache;
	for (round = 0; round < ROUNDS; round++) {
		if (result.failed)
			return;
		start_clock();
		for (i = 0; i < BATCH; i++)
			objects[i] = cache_get(allocator, cache);
		stop_clock();
		weigh(BATCH * CACHE_SIZE);
		if (result.failed)
			return;
		start_clock();
		for (i = 0; i < BATCH; i++)
			cache_put(allocator, cache, objects[i]);
		stop_clock();
	}
	if (allocator == ASHLAR)
		ashlar_cache_destroy(cache);
	else
		kmem_cache_destroy(cache);
}

/* Objects of 16 to 256 bytes that all die together. */
static __always_inline void region(enum allocator allocator)
{
	struct ashlar_arena *arena = NULL;
	int round, i;

	draw_sizes(16, 4);
	if (allocator == ASHLAR) {
		arena = ashlar_arena_create("bench", 0, GFP_KERNEL);
		result.failed = !arena;
		if (!arena)
			return;
	}
	for (round = 0; round < ROUNDS; round++) {
		const u16 *size = sizes[round];
		long asked = 0;

		start_clock();
		for (i = 0; i < BATCH; i++) {
			if (allocator == ASHLAR)
				objects[i] =
					ashlar_arena_alloc(arena, size[i], 8);
			else
				objects[i] = kmalloc(size[i], GFP_KERNEL);
		}
		stop_clock();
		for (i = 0; i < BATCH; i++)
			asked += size[i];
		weigh(asked);
		start_clock();
		if (allocator == ASHLAR)
			ashlar_arena_reset(arena);
		else
			put_batch(SLUB);
		stop_clock();
	}
	if (allocator == ASHLAR)
		ashlar_arena_destroy(arena);
}

static long put_batch_timed(void *allocator)
{
	start_clock();
	if ((long)allocator == ASHLAR)
		put_batch(ASHLAR);
	else
		put_batch(SLUB);
	stop_clock();
	return 0;
}

/* CPU 0 allocates and CPU 1 frees. */
static __always_inline void remote(enum allocator allocator)
{
	result.failed = !cpu_online(1);
	for (int round = 0; round < ROUNDS && !result.failed; round++) {
		start_clock();
		get_batch(allocator);
		stop_clock();
		weigh(BATCH * SMALL_SIZE);
		work_on_cpu(1, put_batch_timed, (void *)(long)allocator);
	}
}

#define DEFINE_WORKLOAD(name)                   \
	static long name##_slub(void *unused)   \
	{                                       \
		name(SLUB);                     \
		return 0;                       \
	}                                       \
	static long name##_ashlar(void *unused) \
	{                                       \
		name(ASHLAR);                   \
		return 0;                       \
	}

DEFINE_WORKLOAD(pairs)
DEFINE_WORKLOAD(batches)
DEFINE_WORKLOAD(mixed)
DEFINE_WORKLOAD(named)
DEFINE_WORKLOAD(region)
DEFINE_WORKLOAD(remote)

static int run_show(struct seq_file *file, void *unused)
{
	int error = -ENOMEM;

	mutex_lock(&running);
	memset(&result, 0, sizeof(result));
	result.free_before = free_bytes();
	work_on_cpu(0, file->private, NULL);
	if (!result.failed) {
		seq_printf(file, "%llu %u %ld %ld\n", result.time,
			   ROUNDS * BATCH, result.held, result.asked);
		error = 0;
	}
	mutex_unlock(&running);
	return error;
}
DEFINE_SHOW_ATTRIBUTE(run);

static void __init add_workload(const char *name, void *slub, void *ashlar)
{
	struct dentry *workload = debugfs_create_dir(name, directory);

	debugfs_create_file("slub", 0400, workload, slub, &run_fops);
	debugfs_create_file("ashlar", 0400, workload, ashlar, &run_fops);
}

static int __init bench_init(void)
{
	directory = debugfs_create_dir("ashlar-bench", NULL);
	add_workload("pairs", pairs_slub, pairs_ashlar);
	add_workload("batches", batches_slub, batches_ashlar);
	add_workload("mixed", mixed_slub, mixed_ashlar);
	add_workload("cache", named_slub, named_ashlar);
	add_workload("arena", region_slub, region_ashlar);
	add_workload("cross-cpu", remote_slub, remote_ashlar);
	return 0;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	debugfs_remove(directory);
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Races Ashlar against SLUB");
MODULE_LICENSE("Dual MIT/GPL");

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Races Ashlar against SLUB. Reading ashlar-bench/WORKLOAD/ALLOCATOR in debugfs
 * runs one side and gives: nanoseconds, objects, bytes held, bytes asked for.
 * Under QEMU's -icount shift=0 a nanosecond is an instruction.
 *
 * A workload is written once and inlined for each allocator, so that neither
 * pays for an indirect call and kmalloc() sees constant sizes as constants.
 * It frees all that it got, even if memory runs out.
 */
#include <linux/debugfs.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include <ashlar/ashlar.h>
#include <ashlar/slab-calls.h>

#define BATCH 10000
#define LARGE_BATCH 100
#define ROUNDS 20
#define SMALL_SIZE 64
#define CACHE_SIZE 104

enum allocator {
	SLUB,
	ASHLAR,
	/* What <ashlar/slab.h> makes of kmalloc() and kfree(). */
	ASHLAR_KMALLOC
};

static struct {
	u64 time;
	unsigned int objects;
	long held;
	long asked;
	long free_before;
	bool failed;
} result;

static void *objects[BATCH];
static u32 sizes[ROUNDS + 1][BATCH];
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
static void draw_sizes(unsigned int count, unsigned int least,
		       unsigned int doublings)
{
	struct rnd_state random;
	unsigned int round, i, base;

	prandom_seed_state(&random, 1);
	for (round = 0; round <= ROUNDS; round++) {
		for (i = 0; i < count; i++) {
			base = least << prandom_u32_state(&random) % doublings;
			base += prandom_u32_state(&random) % base;
			sizes[round][i] = base;
		}
	}
	for (round = 0; round < ROUNDS; round++)
		for (i = 0; i < count; i++)
			victims[round][i] = prandom_u32_state(&random) % count;
}

static long sum(const u32 *size, unsigned int count)
{
	long total = 0;

	while (count--)
		total += *size++;
	return total;
}

static void start_clock(void)
{
	result.time -= ktime_get_ns();
}

static void stop_clock(void)
{
	result.time += ktime_get_ns();
}

/* To be called, off the clock, while the first @count objects are live. */
static void weigh(unsigned int count, long asked)
{
	result.held = result.free_before - free_bytes();
	result.asked = asked;
	result.objects = ROUNDS * count;
	while (count--)
		result.failed |= !objects[count];
}

static __always_inline void *get(enum allocator allocator, size_t size,
				 gfp_t gfp)
{
	if (allocator == ASHLAR)
		return ashlar_alloc(size, GFP_KERNEL | gfp);
	if (allocator == ASHLAR_KMALLOC)
		return ashlar_kmalloc(size, GFP_KERNEL | gfp);
	return kmalloc(size, GFP_KERNEL | gfp);
}

static __always_inline void put(enum allocator allocator, void *object)
{
	if (allocator == ASHLAR)
		ashlar_free(object);
	else if (allocator == ASHLAR_KMALLOC)
		ashlar_kfree(object);
	else
		kfree(object);
}

static __always_inline void put_all(enum allocator allocator,
				    unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		put(allocator, objects[i]);
}

/* One object comes and goes, beside @count that stay. */
static __always_inline void pairs(enum allocator allocator, unsigned int count,
				  size_t size, gfp_t gfp)
{
	for (unsigned int i = 0; i < count; i++)
		objects[i] = get(allocator, size, gfp);
	start_clock();
	for (unsigned int i = 0; i < ROUNDS * count; i++) {
		void *object = get(allocator, size, gfp);

		if (unlikely(!object))
			result.failed = true;
		put(allocator, object);
	}
	stop_clock();
	weigh(count, count * size);
	put_all(allocator, count);
}

/* Leaves @count objects of random sizes, which have been replaced at random. */
static __always_inline void churn(enum allocator allocator, unsigned int count,
				  unsigned int least, unsigned int doublings)
{
	u32 *live_size = sizes[ROUNDS];
	unsigned int round, i;

	draw_sizes(count, least, doublings);
	for (i = 0; i < count; i++)
		objects[i] = get(allocator, live_size[i], 0);
	for (round = 0; round < ROUNDS; round++) {
		start_clock();
		for (i = 0; i < count; i++) {
			void **victim = &objects[victims[round][i]];

			put(allocator, *victim);
			*victim = get(allocator, sizes[round][i], 0);
		}
		stop_clock();
		for (i = 0; i < count; i++)
			live_size[victims[round][i]] = sizes[round][i];
	}
}

/* One object in every @sparseness is left to be weighed. */
static __always_inline void mixed(enum allocator allocator, unsigned int count,
				  unsigned int least, unsigned int doublings,
				  unsigned int sparseness)
{
	unsigned int left = count / sparseness;

	churn(allocator, count, least, doublings);
	for (unsigned int i = left; i < count; i++)
		put(allocator, objects[i]);
	weigh(left, sum(sizes[ROUNDS], left));
	put_all(allocator, left);
}

enum calls {
	BLOCKS,
	CACHE,
	BULK
};

static __always_inline void get_batch(enum allocator allocator,
				      enum calls calls, void *cache)
{
	if (calls == BULK) {
		if (allocator == ASHLAR ?
			    !ashlar_cache_alloc_bulk(cache, GFP_KERNEL, BATCH,
						     objects) :
			    !kmem_cache_alloc_bulk(cache, GFP_KERNEL, BATCH,
						   objects))
			memset(objects, 0, sizeof(objects));
		return;
	}
	for (int i = 0; i < BATCH; i++) {
		if (calls == BLOCKS)
			objects[i] = get(allocator, SMALL_SIZE, 0);
		else if (allocator == ASHLAR)
			objects[i] = ashlar_cache_alloc(cache, GFP_KERNEL);
		else
			objects[i] = kmem_cache_alloc(cache, GFP_KERNEL);
	}
}

static __always_inline void put_batch(enum allocator allocator,
				      enum calls calls, void *cache)
{
	/* SLUB's caches take no NULL. */
	if (unlikely(result.failed) || calls == BLOCKS) {
		put_all(allocator, BATCH);
	} else if (calls == CACHE) {
		for (int i = 0; i < BATCH; i++) {
			if (allocator == ASHLAR)
				ashlar_cache_free(cache, objects[i]);
			else
				kmem_cache_free(cache, objects[i]);
		}
	} else if (allocator == ASHLAR) {
		ashlar_cache_free_bulk(cache, BATCH, objects);
	} else {
		kmem_cache_free_bulk(cache, BATCH, objects);
	}
}

struct errand {
	enum allocator allocator;
	void *cache;
};

static long put_batch_remotely(void *arg)
{
	struct errand *errand = arg;

	start_clock();
	if (errand->cache)
		put_batch(errand->allocator, BULK, errand->cache);
	else if (errand->allocator == ASHLAR)
		put_batch(ASHLAR, BLOCKS, NULL);
	else
		put_batch(SLUB, BLOCKS, NULL);
	stop_clock();
	return 0;
}

/* CPU 0 allocates, and @cpu frees. */
static __always_inline void batches(enum allocator allocator, enum calls calls,
				    size_t size, int cpu)
{
	struct errand errand = { allocator };

	if (calls != BLOCKS && allocator == ASHLAR)
		errand.cache = ashlar_cache_create("bench", size, 8, NULL);
	else if (calls != BLOCKS)
		errand.cache = kmem_cache_create("bench", size, 8, 0, NULL);
	result.failed = (calls != BLOCKS && !errand.cache) || !cpu_online(cpu);

	for (int round = 0; round < ROUNDS && !result.failed; round++) {
		start_clock();
		get_batch(allocator, calls, errand.cache);
		stop_clock();
		weigh(BATCH, BATCH * size);
		if (cpu) {
			work_on_cpu(cpu, put_batch_remotely, &errand);
			continue;
		}
		start_clock();
		put_batch(allocator, calls, errand.cache);
		stop_clock();
	}
	if (allocator == ASHLAR)
		ashlar_cache_destroy(errand.cache);
	else
		kmem_cache_destroy(errand.cache);
}

/* Objects of 16 to 256 bytes that all die together. */
static __always_inline void region(enum allocator allocator, enum calls calls)
{
	struct ashlar_arena *arena = NULL;

	draw_sizes(BATCH, 16, 4);
	if (allocator == ASHLAR) {
		arena = ashlar_arena_create("bench", 0, GFP_KERNEL);
		result.failed = !arena;
	}
	for (int round = 0; round < ROUNDS && !result.failed; round++) {
		const u32 *size = sizes[round];

		start_clock();
		for (int i = 0; i < BATCH; i++) {
			if (allocator == ASHLAR)
				objects[i] =
					ashlar_arena_alloc(arena, size[i], 8);
			else
				objects[i] = kmalloc(size[i], GFP_KERNEL);
		}
		stop_clock();
		weigh(BATCH, sum(size, BATCH));
		start_clock();
		if (allocator == ASHLAR)
			ashlar_arena_reset(arena);
		else if (calls == BULK && !result.failed)
			kfree_bulk(BATCH, objects);
		else
			put_all(SLUB, BATCH);
		stop_clock();
	}
	ashlar_arena_destroy(arena);
}

#define DEFINE_WORKLOAD(name, function, ...)    \
	static long name##_slub(void *unused)   \
	{                                       \
		function(SLUB, __VA_ARGS__);    \
		return 0;                       \
	}                                       \
	static long name##_ashlar(void *unused) \
	{                                       \
		function(ASHLAR, __VA_ARGS__);  \
		return 0;                       \
	}

DEFINE_WORKLOAD(pairs, pairs, BATCH, SMALL_SIZE, 0)
DEFINE_WORKLOAD(zeroed, pairs, BATCH, 256, __GFP_ZERO)
DEFINE_WORKLOAD(large, pairs, LARGE_BATCH, SZ_64K, 0)
DEFINE_WORKLOAD(mixed, mixed, BATCH, 16, 8, 1)
DEFINE_WORKLOAD(survivors, mixed, BATCH, 16, 8, 10)
DEFINE_WORKLOAD(large_mixed, mixed, LARGE_BATCH, SZ_32K, 3, 1)
DEFINE_WORKLOAD(batches, batches, BLOCKS, SMALL_SIZE, 0)
DEFINE_WORKLOAD(batches_bulk, batches, BULK, SMALL_SIZE, 0)
DEFINE_WORKLOAD(cache, batches, CACHE, CACHE_SIZE, 0)
DEFINE_WORKLOAD(cache_bulk, batches, BULK, CACHE_SIZE, 0)
DEFINE_WORKLOAD(cross_cpu, batches, BLOCKS, SMALL_SIZE, 1)
DEFINE_WORKLOAD(cross_cpu_bulk, batches, BULK, SMALL_SIZE, 1)
DEFINE_WORKLOAD(arena, region, BLOCKS)
DEFINE_WORKLOAD(arena_bulk, region, BULK)

static long pairs_unchanged(void *unused)
{
	pairs(ASHLAR_KMALLOC, BATCH, SMALL_SIZE, 0);
	return 0;
}

static long mixed_unchanged(void *unused)
{
	mixed(ASHLAR_KMALLOC, BATCH, 16, 8, 1);
	return 0;
}

static int run_show(struct seq_file *file, void *unused)
{
	int error = -ENOMEM;

	mutex_lock(&running);
	memset(&result, 0, sizeof(result));
	/* Pages that the shell has left for RCU to free would count as savings. */
	rcu_barrier();
	result.free_before = free_bytes();
	work_on_cpu(0, file->private, NULL);
	if (!result.failed) {
		seq_printf(file, "%llu %u %ld %ld\n", result.time,
			   result.objects, result.held, result.asked);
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
	add_workload("zeroed", zeroed_slub, zeroed_ashlar);
	add_workload("large", large_slub, large_ashlar);
	add_workload("mixed", mixed_slub, mixed_ashlar);
	add_workload("slab.h-pairs", pairs_slub, pairs_unchanged);
	add_workload("slab.h-mixed", mixed_slub, mixed_unchanged);
	add_workload("survivors", survivors_slub, survivors_ashlar);
	add_workload("large-mixed", large_mixed_slub, large_mixed_ashlar);
	add_workload("batches", batches_slub, batches_ashlar);
	add_workload("batches.bulk", batches_bulk_slub, batches_bulk_ashlar);
	add_workload("cache", cache_slub, cache_ashlar);
	add_workload("cache.bulk", cache_bulk_slub, cache_bulk_ashlar);
	add_workload("cross-cpu", cross_cpu_slub, cross_cpu_ashlar);
	add_workload("cross-cpu.bulk", cross_cpu_bulk_slub,
		     cross_cpu_bulk_ashlar);
	add_workload("arena", arena_slub, arena_ashlar);
	add_workload("arena.bulk", arena_bulk_slub, arena_bulk_ashlar);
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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Many objects of a cache in one call. */
#include <ashlar/cache.h>
#include <core/base/limit.h>

#include "support.h"

/* Several bins and slabs full. */
#define COUNT 1500
#define SIZE 72

struct batch {
	struct ashlar_cache *cache;
	void *objects[COUNT];
};

static struct batch *new_batch(struct kunit *test, void (*ctor)(void *))
{
	struct batch *batch = kunit_kzalloc(test, sizeof(*batch), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, batch);
	batch->cache = ashlar_cache_create("bulk", SIZE, 8, ctor);
	KUNIT_ASSERT_NOT_NULL(test, batch->cache);
	return batch;
}

static void fill(struct kunit *test, struct batch *batch, size_t count,
		 ashlar_gfp_t gfp)
{
	KUNIT_ASSERT_EQ(test,
			ashlar_cache_alloc_bulk(batch->cache, gfp, count,
						batch->objects),
			count);
}

static void expect_live(struct kunit *test, size_t count)
{
	KUNIT_EXPECT_EQ(test, support_usage("bulk").objects, count);
}

static void finish(struct kunit *test, struct batch *batch)
{
	expect_live(test, 0);
	ashlar_trim();
	KUNIT_EXPECT_EQ(test, support_usage("bulk").slabs, 0);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(batch->cache), 0);
}

/* Rounds of any length, freed in order or partly shuffled, singly or in bulk. */
static void no_object_is_lost_or_handed_out_twice(struct kunit *test)
{
	struct batch *batch = new_batch(test, NULL);
	void **objects = batch->objects;
	u64 random = 1;

	for (int round = 0; round < 12; round++) {
		size_t count = round ? support_random(&random) % COUNT : 0;
		size_t singly = support_random(&random) % (count / 4 + 1);

		fill(test, batch, count, ASHLAR_GFP);
		expect_live(test, count);
		for (size_t i = 0; i < count; i++)
			*(size_t *)memset(objects[i], 1, SIZE) = i;
		for (size_t i = 0; i < count; i++)
			KUNIT_ASSERT_EQ(test, *(size_t *)objects[i], i);

		for (size_t i = 0; i < count * (round % 3) / 2; i++) {
			size_t other = support_random(&random) % count;
			void *object = objects[i];

			objects[i] = objects[other];
			objects[other] = object;
		}
		for (size_t i = 0; i < singly; i++) {
			void **object =
				&objects[support_random(&random) % count];

			ashlar_cache_free(batch->cache, *object);
			*object = NULL;
		}
		ashlar_cache_free_bulk(batch->cache, count, objects);
		expect_live(test, 0);
	}
	finish(test, batch);
}

static void used_objects_come_back_zeroed(struct kunit *test)
{
	struct batch *batch = new_batch(test, NULL);

	for (int round = 0; round < 2; round++) {
		fill(test, batch, COUNT, ASHLAR_GFP | ASHLAR_ZERO);
		for (size_t i = 0; i < COUNT; i++) {
			KUNIT_ASSERT_NULL(test, memchr_inv(batch->objects[i], 0,
							   SIZE));
			memset(batch->objects[i], 1, SIZE);
		}
		ashlar_cache_free_bulk(batch->cache, COUNT, batch->objects);
	}
	finish(test, batch);
}

static void construct(void *object)
{
	memset(object, 0xc5, SIZE);
}

static void constructed_state_survives(struct kunit *test)
{
	struct batch *batch = new_batch(test, construct);

	for (int round = 0; round < 2; round++) {
		fill(test, batch, COUNT, ASHLAR_GFP);
		for (size_t i = 0; i < COUNT; i++)
			KUNIT_ASSERT_NULL(test, memchr_inv(batch->objects[i],
							   0xc5, SIZE));
		ashlar_cache_free_bulk(batch->cache, COUNT, batch->objects);
	}
	KUNIT_EXPECT_EQ(test,
			ashlar_cache_alloc_bulk(batch->cache,
						ASHLAR_GFP | ASHLAR_ZERO, 2,
						batch->objects),
			0);
	finish(test, batch);
}

static void a_call_that_runs_out_takes_nothing(struct kunit *test)
{
	struct batch *batch = new_batch(test, NULL);
	size_t got, limit;

	limit = ashlar_set_limit(support_held_after_trim() + COUNT * SIZE / 2);
	got = ashlar_cache_alloc_bulk(batch->cache, ASHLAR_GFP, COUNT,
				      batch->objects);
	KUNIT_EXPECT_EQ(test, got, 0);
	expect_live(test, 0);
	got = ashlar_cache_alloc_bulk(batch->cache, ASHLAR_GFP, COUNT / 8,
				      batch->objects);
	ashlar_set_limit(limit);
	KUNIT_EXPECT_EQ(test, got, COUNT / 8);
	ashlar_cache_free_bulk(batch->cache, got, batch->objects);
	finish(test, batch);
}

static void free_half(unsigned int cpu, void *arg)
{
	struct batch *batch = arg;

	/* In turns of ten, so that both CPUs free into every slab. */
	for (size_t i = cpu * 10; i < COUNT; i += 20)
		ashlar_cache_free_bulk(batch->cache, 10, batch->objects + i);
}

static void two_cpus_free_into_the_same_slabs(struct kunit *test)
{
	struct batch *batch = new_batch(test, NULL);

	for (int round = 0; round < 4; round++) {
		fill(test, batch, COUNT, ASHLAR_GFP);
		support_run_on_all(test, free_half, batch);
	}
	finish(test, batch);
}

static struct kunit_case bulk_cases[] = {
	KUNIT_CASE(no_object_is_lost_or_handed_out_twice),
	KUNIT_CASE(used_objects_come_back_zeroed),
	KUNIT_CASE(constructed_state_survives),
	KUNIT_CASE(a_call_that_runs_out_takes_nothing),
	KUNIT_CASE(two_cpus_free_into_the_same_slabs),
	{}
};

SUPPORT_SUITE("ashlar-bulk", bulk_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/alloc.h>
#include <ashlar/cache.h>
#include <core/cpu/heap.h>

#include "support.h"

#define COUNT 1000
#define CONSTRUCTED_SIZE 40

struct objects {
	struct ashlar_cache *cache;
	void *all[COUNT];
};

static struct objects *new_objects(struct kunit *test, size_t size,
				   size_t align, void (*ctor)(void *))
{
	struct objects *objects =
		kunit_kzalloc(test, sizeof(*objects), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, objects);
	objects->cache = ashlar_cache_create("node", size, align, ctor);
	KUNIT_ASSERT_NOT_NULL(test, objects->cache);
	return objects;
}

static void alloc_all(unsigned int cpu, void *arg)
{
	struct objects *objects = arg;

	for (int i = 0; i < COUNT; i++)
		objects->all[i] =
			ashlar_cache_alloc(objects->cache, ASHLAR_GFP);
}

/* Both ways of freeing take a cache's objects. */
static void free_all(unsigned int cpu, void *arg)
{
	struct objects *objects = arg;

	for (int i = 0; i < COUNT; i++) {
		if (i % 2)
			ashlar_cache_free(objects->cache, objects->all[i]);
		else
			ashlar_free(objects->all[i]);
	}
}

static void objects_are_aligned_and_apart(struct kunit *test)
{
	static const struct {
		size_t size, align;
	} shapes[] = { { 1, 1 },    { 24, 8 },	  { 24, 0 },
		       { 100, 64 }, { 8, SZ_4K }, { 5000, 2 } };

	for (size_t s = 0; s < ARRAY_SIZE(shapes); s++) {
		size_t size = shapes[s].size, align = shapes[s].align;
		struct objects *objects = new_objects(test, size, align, NULL);

		alloc_all(0, objects);
		for (int i = 0; i < COUNT; i++) {
			KUNIT_ASSERT_NOT_NULL(test, objects->all[i]);
			KUNIT_ASSERT_EQ(test,
					(unsigned long)objects->all[i] %
						(align ?: 16),
					0);
			KUNIT_ASSERT_GE(test, ashlar_size(objects->all[i]),
					size);
			memset(objects->all[i], i, size);
		}
		for (int i = 0; i < COUNT; i++)
			KUNIT_ASSERT_NULL(test, memchr_inv(objects->all[i],
							   i & 0xff, size));
		free_all(0, objects);
		KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(objects->cache), 0);
	}
}

static void the_largest_object_is_zeroed_on_request(struct kunit *test)
{
	struct ashlar_cache *cache = new_objects(test, SZ_1M, 0, NULL)->cache;

	for (int round = 0; round < 2; round++) {
		void *p = ashlar_cache_alloc(cache, ASHLAR_GFP | ASHLAR_ZERO);

		KUNIT_ASSERT_NOT_NULL(test, p);
		KUNIT_EXPECT_NULL(test, memchr_inv(p, 0, SZ_1M));
		memset(p, 1, SZ_1M);
		ashlar_cache_free(cache, p);
	}
	ashlar_cache_free(cache, NULL);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static unsigned int constructions;

static void construct(void *object)
{
	memset(object, 0xc5, CONSTRUCTED_SIZE);
	constructions++;
}

static void constructed_state_survives_a_free(struct kunit *test)
{
	struct objects *objects =
		new_objects(test, CONSTRUCTED_SIZE, 0, construct);
	void *first;

	/* Count at the first slab, since later growth may reclaim unused ones. */
	constructions = 0;
	first = ashlar_cache_alloc(objects->cache, ASHLAR_GFP);
	KUNIT_EXPECT_EQ(test, constructions, support_usage("node").capacity);
	ashlar_cache_free(objects->cache, first);

	for (int round = 0; round < 2; round++) {
		alloc_all(0, objects);
		for (int i = 0; i < COUNT; i++)
			KUNIT_ASSERT_NULL(test,
					  memchr_inv(objects->all[i], 0xc5,
						     CONSTRUCTED_SIZE));
		free_all(0, objects);
	}
	KUNIT_EXPECT_NULL(test, ashlar_cache_alloc(objects->cache,
						   ASHLAR_GFP | ASHLAR_ZERO));
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(objects->cache), 0);
}

static void destroy_waits_for_the_last_object_on_any_cpu(struct kunit *test)
{
	struct objects *objects = new_objects(test, 72, 0, NULL);
	void *last = ashlar_cache_alloc(objects->cache, ASHLAR_GFP);

	support_run_on(test, 0, alloc_all, objects);
	KUNIT_EXPECT_EQ(test, support_usage("node").kind, ASHLAR_USAGE_CACHE);
	KUNIT_EXPECT_EQ(test, support_usage("node").objects, COUNT + 1);
	KUNIT_EXPECT_EQ(test, support_usage("node").used, (COUNT + 1) * 72);
	support_run_on(test, 1, free_all, objects);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(objects->cache), -EBUSY);

	ashlar_cache_free(objects->cache, last);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(objects->cache), 0);
	KUNIT_EXPECT_NULL(test, support_usage("node").name);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(NULL), 0);
}

static void bad_shapes_and_names_are_refused(struct kunit *test)
{
	char name[ASHLAR_NAME_MAX + 2] = "";
	struct ashlar_cache *cache;

	KUNIT_EXPECT_NULL(test, ashlar_cache_create("bad", 0, 0, NULL));
	KUNIT_EXPECT_NULL(test, ashlar_cache_create("bad", SZ_1M + 1, 0, NULL));
	KUNIT_EXPECT_NULL(test, ashlar_cache_create("bad", 8, 24, NULL));
	KUNIT_EXPECT_NULL(test, ashlar_cache_create("bad", 8, SZ_8K, NULL));
	KUNIT_EXPECT_NULL(test, ashlar_cache_create(NULL, 8, 0, NULL));
	KUNIT_EXPECT_NULL(test, ashlar_cache_create(name, 8, 0, NULL));
	memset(name, 'n', ASHLAR_NAME_MAX + 1);
	KUNIT_EXPECT_NULL(test, ashlar_cache_create(name, 8, 0, NULL));

	cache = ashlar_cache_create(name + 1, 8, 0, NULL);
	KUNIT_EXPECT_NOT_NULL(test, support_usage(name + 1).name);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static void caches_run_out_and_their_places_are_reused(struct kunit *test)
{
	struct ashlar_cache **all =
		kunit_kcalloc(test, MAX_CACHES, sizeof(*all), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, all);
	for (int i = 0; i < MAX_CACHES; i++) {
		all[i] = ashlar_cache_create("many", 8 + i, 0, NULL);
		KUNIT_ASSERT_NOT_NULL(test, all[i]);
		if (i % 100 == 0 || i == MAX_CACHES - 1)
			ashlar_cache_free(
				all[i], ashlar_cache_alloc(all[i], ASHLAR_GFP));
	}
	KUNIT_EXPECT_NULL(test, ashlar_cache_create("many", 8, 0, NULL));
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(all[100]), 0);
	all[100] = ashlar_cache_create("again", 8, 0, NULL);
	KUNIT_EXPECT_NOT_NULL(test, all[100]);
	for (int i = 0; i < MAX_CACHES; i++)
		KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(all[i]), 0);
}

static struct kunit_case cache_cases[] = {
	KUNIT_CASE(objects_are_aligned_and_apart),
	KUNIT_CASE(the_largest_object_is_zeroed_on_request),
	KUNIT_CASE(constructed_state_survives_a_free),
	KUNIT_CASE(destroy_waits_for_the_last_object_on_any_cpu),
	KUNIT_CASE(bad_shapes_and_names_are_refused),
	KUNIT_CASE(caches_run_out_and_their_places_are_reused),
	{}
};

SUPPORT_SUITE("ashlar-cache", cache_cases);

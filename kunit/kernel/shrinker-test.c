// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the shrinker tells the kernel that it could free. */
#include <glue.h>

#include "../support.h"

/* Several of these share a slab, and each has a page to itself. */
#define OBJECT_SIZE (SZ_4K - 64)
#define OBJECTS 2000
#define SPARSENESS 4

static void pages_beside_survivors_are_counted(struct kunit *test)
{
	void **objects =
		kunit_kcalloc(test, OBJECTS, sizeof(void *), GFP_KERNEL);
	size_t counted, held, freed;

	KUNIT_ASSERT_NOT_NULL(test, objects);
	for (int i = 0; i < OBJECTS; i++)
		objects[i] = ashlar_alloc(OBJECT_SIZE, GFP_KERNEL);
	ashlar_trim();
	for (int i = 0; i < OBJECTS; i++)
		if (i % SPARSENESS)
			ashlar_free(objects[i]);

	counted = ashlar_count_reclaimable() * PAGE_SIZE;
	held = support_stats().held;
	freed = held - support_held_after_trim();
	KUNIT_EXPECT_GT(test, freed, OBJECTS * OBJECT_SIZE / 2);
	KUNIT_EXPECT_GE(test, counted, freed / 4 * 3);
	KUNIT_EXPECT_LE(test, counted, freed / 4 * 5);
	KUNIT_EXPECT_EQ(test, ashlar_count_reclaimable(), 0);

	for (int i = 0; i < OBJECTS; i += SPARSENESS)
		ashlar_free(objects[i]);
}

static struct kunit_case shrinker_cases[] = {
	KUNIT_CASE(pages_beside_survivors_are_counted), {}
};
SUPPORT_SUITE("ashlar-shrinker", shrinker_cases);

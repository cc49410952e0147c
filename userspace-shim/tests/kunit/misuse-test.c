// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The core goes on after a report that returns, as the kernel's does. */
#include <ashlar/ashlar.h>
#include <core/alloc/redzone.h>
#include <core/cpu/heap.h>
#include <core/report/verify.h>
#include <stdlib.h>

#include "../../../kunit/support.h"
#include "../../shim/kernel/os/os.h"

static __thread const char *expected;
static __thread unsigned int reports;

/* In place of the library's, for every suite. */
void ashlar_home_misuse(const char *mistake, const void *address)
{
	if (expected && strstr(mistake, expected)) {
		reports++;
		return;
	}
	os_warn("%s at %p", mistake, address);
	abort();
}

#define EXPECT_REPORT(test, message, action)       \
	do {                                       \
		expected = message;                \
		reports = 0;                       \
		action;                            \
		expected = NULL;                   \
		KUNIT_EXPECT_EQ(test, reports, 1); \
	} while (0)

/* Unseen by ASan. */
static void flip_word(void *word)
{
	ashlar_poke(word, ~ashlar_peek(word));
}

static void a_second_free_changes_nothing(struct kunit *test)
{
	void *p = ashlar_alloc(100, ASHLAR_GFP);
	size_t used;

	ashlar_free(p);
	used = support_stats().used;
	EXPECT_REPORT(test, "double free", ashlar_free(p));
	EXPECT_REPORT(test, "double free",
		      p = ashlar_realloc(p, 9, ASHLAR_GFP));
	KUNIT_EXPECT_NULL(test, p);
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
	KUNIT_EXPECT_TRUE(test, ashlar_verify_heap(true));
}

static void a_misused_object_stays_live(struct kunit *test)
{
	struct ashlar_cache *cache = ashlar_cache_create("own", 64, 0, NULL);
	struct ashlar_cache *other = ashlar_cache_create("other", 64, 0, NULL);
	void *p = ashlar_cache_alloc(cache, ASHLAR_GFP);

	EXPECT_REPORT(test, "misaligned", ashlar_cache_free(cache, p + 16));
	EXPECT_REPORT(test, "wrong cache", ashlar_cache_free(other, p));
	EXPECT_REPORT(test, "realloc of", ashlar_realloc(p, 999, ASHLAR_GFP));
	KUNIT_EXPECT_EQ(test, support_usage("own").objects, 1);
	ashlar_cache_free(cache, p);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(other), 0);
}

static void there_is_no_object_after_a_slab_s_last(struct kunit *test)
{
	struct ashlar_cache *cache = ashlar_cache_create("odd", 990, 0, NULL);
	void *p = ashlar_cache_alloc(cache, ASHLAR_GFP);
	const struct ashlar_slab *slab = slab_of(p);
	void *end = slab->base + slab_span(slab);

	KUNIT_ASSERT_PTR_EQ(test, slab_of(end), slab);
	EXPECT_REPORT(test, "misaligned", ashlar_size(end));
	ashlar_cache_free(cache, p);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

static void free_to(struct ashlar_cache *cache, void *p)
{
	if (cache)
		ashlar_cache_free(cache, p);
	else
		ashlar_free(p);
}

/* Tries each address inside the object at @p, and each past its slab's last. */
static void free_around(struct kunit *test, struct ashlar_cache *cache, void *p)
{
	const struct ashlar_slab *slab = slab_of(p);
	void *end = slab->base - slab->pool->link_offset + slab_span(slab);

	for (size_t offset = 1; offset < slab->pool->stride; offset++)
		EXPECT_REPORT(test, "misaligned", free_to(cache, p + offset));
	for (; !IS_ALIGNED((unsigned long)end, PAGE_SIZE); end++)
		EXPECT_REPORT(test, "misaligned", free_to(cache, end));
	free_to(cache, p);
}

static void construct(void *object)
{
}

static void every_size_refuses_what_is_no_object(struct kunit *test)
{
	size_t used = support_stats().used;

	for (int id = 0; id < NR_CLASSES; id++) {
		size_t size = CLASS_SIZE(id) - REDZONE_SIZE;

		free_around(test, NULL, ashlar_alloc(size, ASHLAR_GFP));
		for (int constructs = 0; size && constructs < 2; constructs++) {
			struct ashlar_cache *cache = ashlar_cache_create(
				"any", size, 0, constructs ? construct : NULL);

			free_around(test, cache,
				    ashlar_cache_alloc(cache, ASHLAR_GFP));
			KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
		}
	}
	KUNIT_EXPECT_EQ(test, support_stats().used, used);
}

static void overwrite_link(unsigned int cpu, void *arg)
{
	void *p = ashlar_alloc(100, ASHLAR_GFP), *next;
	struct kunit *test = arg;
	struct bin *bin = heap_bin(this_heap(), slab_of(p)->pool);

	ashlar_free(p);
	flip_word(p);
	EXPECT_REPORT(test, "overwritten",
		      next = ashlar_alloc(100, ASHLAR_GFP));
	KUNIT_EXPECT_NOT_NULL(test, next);
	KUNIT_EXPECT_PTR_NE(test, next, p);
	ashlar_free(next);

	/* The list was leaked. Put it back, for the sake of the other suites. */
	flip_word(p);
	for (struct link *link = p; link != LIST_END; link = next) {
		next = link_next(link);
		link_set(link, bin->head);
		bin->head = link;
	}
	KUNIT_EXPECT_TRUE(test, ashlar_verify_heap(true));
}

static void a_damaged_list_is_left_behind(struct kunit *test)
{
	support_run_on(test, 0, overwrite_link, test);
}

#if ASHLAR_SHADOWED
static void a_checked_build_sees_stray_writes(struct kunit *test)
{
	bool sound;
	void *p;

	p = ashlar_alloc(64, ASHLAR_GFP);
	flip_word(p + 64);
	EXPECT_REPORT(test, "past the end", ashlar_free(p));
	flip_word(p + 64);
	ashlar_free(p);

	flip_word(p + 32);
	EXPECT_REPORT(test, "write after free",
		      sound = ashlar_verify_heap(true));
	KUNIT_EXPECT_FALSE(test, sound);
	flip_word(p + 32);

	atomic_long_inc(&ashlar_class_pools[0].unbinned);
	EXPECT_REPORT(test, "objects are lost",
		      sound = ashlar_verify_heap(true));
	KUNIT_EXPECT_FALSE(test, sound);
	atomic_long_dec(&ashlar_class_pools[0].unbinned);
	KUNIT_EXPECT_TRUE(test, ashlar_verify_heap(true));
}
#endif

static struct kunit_case misuse_cases[] = {
	KUNIT_CASE(a_second_free_changes_nothing),
	KUNIT_CASE(a_misused_object_stays_live),
	KUNIT_CASE(there_is_no_object_after_a_slab_s_last),
	KUNIT_CASE(every_size_refuses_what_is_no_object),
	KUNIT_CASE(a_damaged_list_is_left_behind),
#if ASHLAR_SHADOWED
	KUNIT_CASE(a_checked_build_sees_stray_writes),
#endif
	{}
};

SUPPORT_SUITE("shim-misuse", misuse_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A page allocator that refuses. Needs fail_page_alloc set to cover every
 * order and gfp, as scripts/vm sets it.
 */
#include <kunit/test.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sizes.h>

#include <ashlar/ashlar.h>

#include "../support.h"

#define GFP_QUIET (GFP_KERNEL | __GFP_NOWARN)
#define PATTERN 0xa5

static bool filled(void *p, size_t size)
{
	if (p)
		memset(p, PATTERN, size);
	return p;
}

/* A scenario frees all that it got, and says whether it got everything. */
static bool use_classes(struct kunit *test)
{
	void *blocks[48];
	bool complete = true;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(blocks); i++) {
		size_t size = 24 << i % 11;

		blocks[i] = ashlar_alloc(size, GFP_QUIET);
		complete &= filled(blocks[i], size);
	}
	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		ashlar_free(blocks[i]);
	return complete;
}

static bool use_alignment(struct kunit *test)
{
	bool complete = true;

	for (size_t align = 64; align <= SZ_1M; align *= 4) {
		void *p = ashlar_alloc_aligned(5000, align, GFP_QUIET);

		KUNIT_EXPECT_EQ(test, (unsigned long)p % align, 0);
		complete &= filled(p, 5000);
		ashlar_free(p);
	}
	return complete;
}

static bool use_realloc(struct kunit *test)
{
	static const size_t sizes[] = { 100, 9000, SZ_256K, SZ_1M, 5000, 100 };
	bool complete = true;
	void *p = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		void *moved = ashlar_realloc(p, sizes[i], GFP_QUIET);

		if (p)
			KUNIT_EXPECT_NULL(test,
					  memchr_inv(moved ?: p, PATTERN, 100));
		complete &= filled(moved, 100);
		p = moved ?: p;
	}
	ashlar_free(p);
	return complete;
}

static bool use_huge_block(struct kunit *test)
{
	void *p = ashlar_alloc(SZ_4M + 1, GFP_QUIET);
	bool complete = filled(p, 1);

	ashlar_free(p);
	return complete;
}

static bool use_cache(struct kunit *test)
{
	struct ashlar_cache *cache = ashlar_cache_create("fault", 900, 0, NULL);
	void *objects[60];
	bool complete = true;
	size_t i;

	if (!cache)
		return false;
	for (i = 0; i < ARRAY_SIZE(objects); i++) {
		objects[i] = ashlar_cache_alloc(cache, GFP_QUIET);
		complete &= filled(objects[i], 900);
	}
	for (i = 0; i < ARRAY_SIZE(objects); i++)
		ashlar_cache_free(cache, objects[i]);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
	return complete;
}

static bool intern_in_arena(struct kunit *test, unsigned int flags)
{
	struct ashlar_arena *arena;
	struct ashlar_strtab *table;
	bool complete;

	arena = ashlar_arena_create("fault", flags, GFP_QUIET);
	if (!arena)
		return false;
	table = ashlar_strtab_create(arena);
	complete = table;
	for (int i = 0; table && i < 200; i++) {
		const char *name = ashlar_intern(table, (char *)&i, sizeof(i));

		if (name)
			KUNIT_EXPECT_MEMEQ(test, name, &i, sizeof(i));
		else
			complete = false;
		complete &= filled(ashlar_arena_alloc(arena, 1000, 0), 1000);
	}
	ashlar_arena_destroy(arena);
	return complete;
}

static bool use_arena(struct kunit *test)
{
	return intern_in_arena(test, 0);
}

static bool use_concurrent_arena(struct kunit *test)
{
	return intern_in_arena(test, ASHLAR_ARENA_CONCURRENT);
}

static const struct scenario {
	const char *name;
	bool (*run)(struct kunit *test);
} scenarios[] = {
	{ "classes", use_classes },
	{ "alignment", use_alignment },
	{ "realloc", use_realloc },
	{ "vmalloc block", use_huge_block },
	{ "cache", use_cache },
	{ "arena", use_arena },
	{ "concurrent arena", use_concurrent_arena },
};

KUNIT_ARRAY_PARAM_DESC(scenario, scenarios, name);

static void each_page_allocation_fails_in_turn(struct kunit *test)
{
	const struct scenario *scenario = test->param_value;
	size_t used = support_stats().used, held;
	unsigned int nth = 0;
	bool injected;

	/* Bookkeeping that is made once, for this CPU, is then in place. */
	migrate_disable();
	KUNIT_EXPECT_TRUE(test, scenario->run(test));
	held = support_held_after_trim();
	do {
		bool complete;

		WRITE_ONCE(current->fail_nth, ++nth);
		complete = scenario->run(test);
		injected = !xchg(&current->fail_nth, 0);

		KUNIT_EXPECT_TRUE(test, complete || injected);
		KUNIT_EXPECT_EQ_MSG(test, support_stats().used, used,
				    "fault %u", nth);
		KUNIT_EXPECT_LE_MSG(test, support_held_after_trim(), held,
				    "fault %u", nth);
	} while (injected);
	migrate_enable();
	KUNIT_EXPECT_GT_MSG(test, nth, 1, "no fault was injected");
	kunit_info(test, "%s: %u faults\n", scenario->name, nth - 1);
}

/* Takes all the memory there is, and gives back every other page. */
static void fragment(struct list_head *pinned)
{
	struct page *page, *next;

	while ((page = alloc_page(GFP_QUIET | __GFP_NORETRY)))
		list_add(&page->lru, pinned);
	list_for_each_entry_safe(page, next, pinned, lru) {
		if (page_to_pfn(page) % 2) {
			list_del(&page->lru);
			__free_page(page);
		}
	}
}

/* Chains blocks through their first word. Returns how many bytes it got. */
static size_t take(void **chain, size_t bytes, size_t size, gfp_t gfp)
{
	size_t got;

	for (got = 0; got < bytes; got += size) {
		void **block = ashlar_alloc(size, gfp);

		if (!block)
			break;
		*block = *chain;
		*chain = block;
	}
	return got;
}

static void a_fragmented_machine_is_served(struct kunit *test)
{
	/* No __GFP_NOWARN: a fallback that works is not worth a warning. */
	static const struct {
		size_t size;
		gfp_t gfp;
	} requests[] = {
		{ 500, GFP_KERNEL },   { 500, GFP_ATOMIC },
		{ 4000, GFP_KERNEL },  { 4000, GFP_ATOMIC },
		{ 40000, GFP_KERNEL }, { SZ_256K, GFP_KERNEL },
	};
	struct page *page, *next;
	void *chain = NULL;
	size_t mapped = 0;
	LIST_HEAD(pinned);

	fragment(&pinned);
	/* Each is more than the few whole blocks under the watermarks. */
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		size_t size = requests[i].size;
		size_t got = take(&chain, SZ_4M, size, requests[i].gfp);

		KUNIT_EXPECT_GE_MSG(test, got, SZ_4M, "size %zu, %pGg", size,
				    &requests[i].gfp);
	}

	while (chain) {
		void *block = chain;

		chain = *(void **)block;
		if (is_vmalloc_addr(block))
			mapped += ashlar_size(block);
		ashlar_free(block);
	}
	list_for_each_entry_safe(page, next, &pinned, lru)
		__free_page(page);
	/* Not all of the large blocks: the kernel frees a run now and then. */
	KUNIT_EXPECT_GE_MSG(test, mapped, SZ_4M, "memory is not fragmented");
}

static struct kunit_case fault_cases[] = {
	KUNIT_CASE_PARAM(each_page_allocation_fails_in_turn,
			 scenario_gen_params),
	KUNIT_CASE_SLOW(a_fragmented_machine_is_served),
	{}
};

SUPPORT_SUITE("ashlar-fault", fault_cases);

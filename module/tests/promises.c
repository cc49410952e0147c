// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What the kernel promises of kmalloc() and of caches, in its documentation or by
 * relying on it. This file knows nothing of Ashlar. It is built with and without
 * <ashlar/slab.h>, so a case that SLUB fails is itself wrong.
 */
#include <linux/dma-mapping.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/net.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "bare.h"
#include "cases.h"

/* Slabs grow with their number, and this many small objects fill large ones. */
#define MANY 8000

/* Keeps a cache from sharing its slabs with another. */
#ifdef SLAB_NO_MERGE
#define UNMERGED SLAB_NO_MERGE
#else
#define UNMERGED SLAB_TYPESAFE_BY_RCU
#endif

static void *objects[MANY];

/* Each side of every step in SLUB's sizes, and sizes between them. */
static const size_t sizes[] = {
	1,     8,      9,     24,     40,	  48,	   64,	 65,   96,
	100,   130,    192,   200,    272,	  400,	   512,	 640,  1000,
	1536,  2048,   3000,  4096,   4097,	  6000,	   8192, 8193, 12288,
	20000, SZ_32K, 50000, SZ_64K, 3 * SZ_32K, SZ_128K,
};

/* Runs @holds on @count live objects, from @cache or else from kmalloc(). */
static void expect_of(int count, struct kmem_cache *cache, size_t size,
		      bool (*holds)(void *p, size_t size))
{
	int failures = 0;

	for (int i = 0; i < count; i++) {
		objects[i] = cache ? kmem_cache_alloc(cache, GFP_KERNEL) :
				     kmalloc(size, GFP_KERNEL);
		failures += !objects[i] || !holds(objects[i], size);
	}
	if (!EXPECT(!failures))
		pr_err("%ps: %d of %d of %zu bytes\n", holds, failures, count,
		       size);
	kmem_cache_free_bulk(cache, count, objects);
}

static void expect_of_many(struct kmem_cache *cache, size_t size,
			   bool (*holds)(void *p, size_t size))
{
	expect_of(clamp_t(size_t, SZ_32K / size, 6, 100), cache, size, holds);
}

static void expect_of_blocks(bool (*holds)(void *p, size_t size))
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		expect_of_many(NULL, sizes[i], holds);
}

static void expect_of_caches(slab_flags_t flags,
			     bool (*holds)(void *p, size_t size))
{
	static const size_t cache_sizes[] = { 24, 104, 700, 3000, 5000 };

	for (size_t i = 0; i < ARRAY_SIZE(cache_sizes); i++) {
		struct kmem_cache *cache = kmem_cache_create(
			"promises", cache_sizes[i], 0, flags, NULL);

		expect_of_many(cache, cache_sizes[i], holds);
		kmem_cache_destroy(cache);
	}
}

static bool is_aligned(void *p, size_t size)
{
	size_t align = max_t(size_t, size & -size, ARCH_KMALLOC_MINALIGN);

	return virt_addr_valid(p) && IS_ALIGNED(__pa(p), align);
}

static void blocks_are_naturally_aligned(void)
{
	expect_of_blocks(is_aligned);

	/* An allocator might cut both of these from a larger block that it kept. */
	migrate_disable();
	for (size_t size = SZ_2K; size <= SZ_512K; size *= 4) {
		for (int i = 0; i < 4; i++)
			kfree(kmalloc(2 * size, GFP_KERNEL));
		objects[0] = kmalloc(size / 2, GFP_KERNEL);
		objects[1] = kmalloc(size, GFP_KERNEL);
		EXPECT(is_aligned(objects[1], size));
		kfree_bulk(2, objects);
	}
	migrate_enable();
}

/* Under KASAN, only the bytes that were asked for may be used. */
static bool fills_its_bucket(void *p, size_t size)
{
	return ksize(p) >=
	       (IS_ENABLED(CONFIG_KASAN) ? size : kmalloc_size_roundup(size));
}

static void kmalloc_size_roundup_foretells_ksize(void)
{
	expect_of_blocks(fills_its_bucket);
}

/* Where every device snoops, the CPU's line stands in for a device's. */
static bool is_safe_for_dma(void *p, size_t size)
{
	size_t line =
		max_t(size_t, dma_get_cache_alignment(), cache_line_size());
	bool is_bounced = !IS_ALIGNED(kmalloc_size_roundup(size), line);

	return is_bounced ||
	       (IS_ALIGNED(__pa(p), line) &&
		(IS_ENABLED(CONFIG_KASAN) || IS_ALIGNED(ksize(p), line)));
}

static void blocks_that_dma_does_not_bounce_share_no_line(void)
{
	expect_of_blocks(is_safe_for_dma);
}

static bool can_be_copied_by_its_page(void *p, size_t size)
{
	static char copy[SZ_128K];
	struct kvec vector = { copy, size };
	struct page *head = virt_to_head_page(p);
	struct iov_iter iter;

	if (p + size > page_address(head) + page_size(head))
		return false;
	iov_iter_kvec(&iter, READ, &vector, 1, size);
	return copy_page_to_iter(virt_to_page(p), offset_in_page(p), size,
				 &iter) == size;
}

static void an_object_lies_in_one_compound_page(void)
{
	expect_of_blocks(can_be_copied_by_its_page);
	/* Of SLUB's sizes, only these two do not divide a page. */
	expect_of(MANY, NULL, 96, can_be_copied_by_its_page);
	expect_of(MANY / 2, NULL, 192, can_be_copied_by_its_page);
	expect_of_caches(0, can_be_copied_by_its_page);
}

/* A reference to its page keeps a block from reuse only if it has the page to itself. */
static bool is_copied_for_sending(void *p, size_t size)
{
	struct page *page = virt_to_head_page(p);

	if (size <= KMALLOC_MAX_CACHE_SIZE)
		return !sendpage_ok(virt_to_page(p));
	return !sendpage_ok(page) ||
	       (p == page_address(page) && page_size(page) == ksize(p));
}

static void the_network_does_not_send_from_a_slab(void)
{
	expect_of_blocks(is_copied_for_sending);
	expect_of_caches(0, is_copied_for_sending);
}

static bool starts_a_line(void *p, size_t size)
{
	return IS_ALIGNED(__pa(p), min_t(size_t, roundup_pow_of_two(size),
					 cache_line_size()));
}

static void a_cache_can_align_to_lines(void)
{
	expect_of_caches(SLAB_HWCACHE_ALIGN, starts_a_line);
}

static void empty_and_impossible_sizes_get_no_memory(void)
{
	size_t huge = KMALLOC_MAX_SIZE + 1, half = SIZE_MAX / 2;
	void *p = kmalloc(8, GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(huge);
	OPTIMIZER_HIDE_VAR(half);
	EXPECT(kmalloc(0, GFP_KERNEL) == ZERO_SIZE_PTR);
	EXPECT(kvmalloc(0, GFP_KERNEL) == ZERO_SIZE_PTR);
	EXPECT(!ksize(ZERO_SIZE_PTR) && !ksize(NULL));
	kfree(ZERO_SIZE_PTR);
	kfree_sensitive(NULL);
	EXPECT(!kmalloc(huge, GFP_KERNEL | __GFP_NOWARN));
	EXPECT(!kcalloc(half, 4, GFP_KERNEL));
	EXPECT(!kvmalloc_array(half, 4, GFP_KERNEL));

	/* A failure leaves the block to its owner. */
	EXPECT(!krealloc(p, huge, GFP_KERNEL | __GFP_NOWARN));
	EXPECT(!krealloc_array(p, half, 4, GFP_KERNEL));
	EXPECT(krealloc(p, 0, GFP_KERNEL) == ZERO_SIZE_PTR);
}

static void krealloc_keeps_bytes_and_zeroes_the_rest(void)
{
	static const size_t steps[] = { 100, 50, 110, 3000, 60, SZ_128K, 9000 };
	const size_t huge = KMALLOC_MAX_SIZE + 1;
	size_t old_size = 0;
	char *p = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		size_t size = steps[i], kept = min(size, old_size);

		soil(size);
		p = krealloc(p, size, GFP_KERNEL | __GFP_ZERO);
		EXPECT(is_all(p, 7, kept) && is_all(p + kept, 0, size - kept));
		memset(p, 7, size);
		old_size = size;
	}
	kfree(p);

	p = memset(kvmalloc(100, GFP_KERNEL), 7, 100);
	p = kvrealloc_from(p, 100, huge, GFP_KERNEL);
	EXPECT(is_all(p, 7, 100));
	kvfree(p);
}

static void any_file_of_a_module_can_size_a_block(void)
{
	for (size_t size = 24; size <= SZ_64K; size *= 3) {
		char *p = memset(kmalloc(size, GFP_KERNEL), 7, size);
		char *next = memset(kmalloc(size, GFP_KERNEL), 8, size);

		EXPECT(bare_ksize(p) == ksize(p));
		p = bare_krealloc(p, 3 * size);
		EXPECT(is_all(p, 7, size));
		memset(p, 9, 3 * size);
		next = bare_kvrealloc(next, size, 3 * size);
		EXPECT(is_all(next, 8, size));
		bare_kvfree(p);
		bare_kvfree(next);
		bare_kfree_sensitive(kmalloc(size, GFP_KERNEL));
	}
}

static void a_zone_is_honoured(void)
{
	void *p = kmalloc(64, GFP_KERNEL | GFP_DMA);

	EXPECT(p && page_zonenum(virt_to_page(p)) <= gfp_zone(GFP_DMA));
	kfree(p);
}

struct item {
	char bytes[40];
	struct rcu_head rcu;
};

static void construct(void *item)
{
	memset(item, 0xc5, sizeof(struct item));
}

static bool is_constructed(void *p, size_t size)
{
	return is_all(p, 0xc5, size);
}

static void a_free_object_stays_constructed(void)
{
	struct kmem_cache *cache = kmem_cache_create(
		"promises", sizeof(struct item), 0, 0, construct);

	for (int round = 0; round < 2; round++)
		expect_of_many(cache, sizeof(struct item), is_constructed);
	kmem_cache_destroy(cache);
}

static void kmem_cache_shrink_tells_whether_objects_are_left(void)
{
	struct kmem_cache *cache = KMEM_CACHE(item, UNMERGED);
	struct item *item = kmem_cache_alloc(cache, GFP_KERNEL);

	EXPECT(kmem_cache_shrink(cache));
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	kfree_rcu(item, rcu);
	kvfree_rcu_barrier();
#else
	kmem_cache_free(cache, item);
#endif
	EXPECT(!kmem_cache_shrink(cache));
	kmem_cache_destroy(cache);
}

#ifdef CONFIG_MEMCG
#define NR_CHARGED 600
#define CHARGED_SIZE SZ_2K

enum request {
	KMALLOC,
	KMALLOC_NODE,
	KVMALLOC,
	KREALLOC,
	KMEMDUP,
	CACHE,
	CACHE_NODE,
	CACHE_BULK,
	NR_REQUESTS
};

static void *request(enum request how, struct kmem_cache *cache, gfp_t gfp)
{
	static const char zeroes[CHARGED_SIZE];
	void *p;

	switch (how) {
	case KMALLOC:
		return kmalloc(CHARGED_SIZE, gfp);
	case KMALLOC_NODE:
		return kmalloc_node(CHARGED_SIZE, gfp, 0);
	case KVMALLOC:
		return kvmalloc(CHARGED_SIZE, gfp);
	case KREALLOC:
		return krealloc(kmalloc(8, GFP_KERNEL), CHARGED_SIZE, gfp);
	case KMEMDUP:
		return kmemdup(zeroes, CHARGED_SIZE, gfp);
	case CACHE:
		return kmem_cache_alloc(cache, gfp);
	case CACHE_NODE:
		return kmem_cache_alloc_node(cache, gfp, 0);
	default:
		return kmem_cache_alloc_bulk(cache, gfp, 1, &p) ? p : NULL;
	}
}

/* Each CPU charges in batches of 256 KiB, so half of the bytes decides. */
static bool charges(struct mem_cgroup *cgroup, enum request how,
		    struct kmem_cache *cache, gfp_t gfp)
{
	long pages = -page_counter_read(&cgroup->memory);

	for (int i = 0; i < NR_CHARGED; i++)
		objects[i] = request(how, cache, gfp);
	pages += page_counter_read(&cgroup->memory);
	kfree_bulk(NR_CHARGED, objects);
	return pages > (long)(NR_CHARGED * CHARGED_SIZE / PAGE_SIZE / 2);
}

/* The shell that runs the cases is in a cgroup of its own. */
static void accounted_requests_are_charged(void)
{
	struct mem_cgroup *cgroup = get_mem_cgroup_from_mm(current->mm);
	struct kmem_cache *plain =
		kmem_cache_create("promises", CHARGED_SIZE, 0, 0, NULL);
	struct kmem_cache *accounted = kmem_cache_create(
		"promises-accounted", CHARGED_SIZE, 0, SLAB_ACCOUNT, NULL);

	migrate_disable();
	for (enum request how = 0; how < NR_REQUESTS; how++) {
		EXPECT(charges(cgroup, how, plain, GFP_KERNEL_ACCOUNT));
		if (how >= CACHE)
			EXPECT(charges(cgroup, how, accounted, GFP_KERNEL));
	}
	EXPECT(!charges(cgroup, KMALLOC, NULL, GFP_KERNEL));
	migrate_enable();
	kmem_cache_destroy(accounted);
	kmem_cache_destroy(plain);
	mem_cgroup_put(cgroup);
}

static long charge_on_behalf(void *cgroup)
{
	struct mem_cgroup *before = set_active_memcg(cgroup);
	bool charged = charges(cgroup, KMALLOC, NULL, GFP_KERNEL_ACCOUNT);

	set_active_memcg(before);
	return charged;
}

static void a_worker_can_charge_another_cgroup(void)
{
	struct mem_cgroup *cgroup = get_mem_cgroup_from_mm(current->mm);

	EXPECT(work_on_cpu(0, charge_on_behalf, cgroup));
	mem_cgroup_put(cgroup);
}
#endif /* CONFIG_MEMCG */

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 2, 0)
/* A mistake in any of these draws a warning, or leaves a leak to report. */
static void the_newer_calls_take_any_block(void)
{
	char *scoped __free(kvfree_atomic) = kvmalloc(100, GFP_KERNEL);
	struct item *item = kzalloc_obj(*item);
	unsigned long flags;

	item = krealloc_node_align(item, SZ_1K, 64, GFP_KERNEL, 0);
	EXPECT(is_all(item, 0, sizeof(*item)) && is_aligned(item, SZ_1K));
	item = kvrealloc_node(item, SZ_2K, GFP_KERNEL, 0);
	item = krealloc_noprof(item, SZ_4K, GFP_KERNEL);
	EXPECT(is_all(item, 0, sizeof(*item)));

	objects[0] = kvmalloc(KMALLOC_MAX_SIZE + 1, GFP_KERNEL);
	objects[1] = kmalloc(1, GFP_KERNEL);
	local_irq_save(flags);
	kvfree_atomic(item);
	kvfree_atomic(objects[0]);
	kfree_nolock(objects[1]);
	kfree_nolock(kmalloc_nolock(64, 0, NUMA_NO_NODE));
	local_irq_restore(flags);
}
#endif

static struct test_case cases[] = {
	TEST_CASE(blocks_are_naturally_aligned),
	TEST_CASE(kmalloc_size_roundup_foretells_ksize),
	TEST_CASE(blocks_that_dma_does_not_bounce_share_no_line),
	TEST_CASE(an_object_lies_in_one_compound_page),
	TEST_CASE(the_network_does_not_send_from_a_slab),
	TEST_CASE(a_cache_can_align_to_lines),
	TEST_CASE(empty_and_impossible_sizes_get_no_memory),
	TEST_CASE(krealloc_keeps_bytes_and_zeroes_the_rest),
	TEST_CASE(any_file_of_a_module_can_size_a_block),
	TEST_CASE(a_zone_is_honoured),
	TEST_CASE(a_free_object_stays_constructed),
	TEST_CASE(kmem_cache_shrink_tells_whether_objects_are_left),
#ifdef CONFIG_MEMCG
	TEST_CASE(accounted_requests_are_charged),
	TEST_CASE(a_worker_can_charge_another_cgroup),
#endif
#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 2, 0)
	TEST_CASE(the_newer_calls_take_any_block),
#endif
	{}
};
TEST_CASES(cases);

MODULE_DESCRIPTION("What the kernel promises of kmalloc() and of caches");
MODULE_LICENSE("Dual MIT/GPL");

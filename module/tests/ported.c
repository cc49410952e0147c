// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Which calls <ashlar/slab.h> puts on Ashlar, and which it leaves on SLUB. Kbuild
 * includes that header. promises.c has what both allocators must do alike.
 */
#include <linux/bitmap.h>
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/mempool.h>
#include <linux/mm.h>
#include <linux/parser.h>
#include <linux/sizes.h>
#include <linux/skbuff.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <linux/vmalloc.h>

#include <ashlar/ashlar.h>

#include "cases.h"
#include "include/helper.h"

#define MANY 2000
#define HUGE_SIZE (SZ_4M + SZ_64K)

static void *objects[MANY];

static struct ashlar_stats stats(void)
{
	struct ashlar_stats now;

	ashlar_read_stats(&now);
	return now;
}

/* These two free @p. */
static bool ours(const void *p)
{
	bool owned = ashlar_owns(p);

	kvfree(p);
	return owned;
}

static bool slubs(const void *p)
{
	bool owned = ashlar_owns(p);

	kfree(p);
	return p && !owned;
}

static bool our_text(const char *p, const char *text)
{
	bool same = p && !strcmp(p, text);

	return ours(p) && same;
}

static bool our_zeroes(void *p)
{
	bool zero = is_all(p, 0, 200);

	memset(p, 0x5a, 200);
	barrier_data(p);
	return ours(p) && zero;
}

static void every_name_allocates_on_ashlar(void)
{
	const int any = NUMA_NO_NODE;
	const gfp_t gfp = GFP_KERNEL;

	EXPECT(ours(kmalloc(200, gfp)));
	EXPECT(ours(kmalloc_node(200, gfp, any)));
	EXPECT(ours(kmalloc_track_caller(200, gfp)));
	EXPECT(ours(kmalloc_array(10, 20, gfp)));
	EXPECT(ours(kmalloc_array_node(10, 20, gfp, any)));
	EXPECT(ours(krealloc(NULL, 200, gfp)));
	EXPECT(ours(krealloc(kmalloc(8, gfp), 200, gfp)));
	EXPECT(ours(krealloc_array(NULL, 10, 20, gfp)));
	EXPECT(ours(kvmalloc(SZ_2K, gfp)));
	EXPECT(ours(kvmalloc_node(200, gfp, any)));
	EXPECT(ours(kvmalloc_array(10, 20, gfp)));

	soil(200);
	EXPECT(our_zeroes(kzalloc(200, gfp)));
	EXPECT(our_zeroes(kzalloc_node(200, gfp, any)));
	EXPECT(our_zeroes(kcalloc(10, 20, gfp)));
	EXPECT(our_zeroes(kcalloc_node(10, 20, gfp, any)));
	EXPECT(our_zeroes(kvzalloc(200, gfp)));
	EXPECT(our_zeroes(kvzalloc_node(200, gfp, any)));
	EXPECT(our_zeroes(kvcalloc(10, 20, gfp)));

	EXPECT(our_text(kstrdup("stone", gfp), "stone"));
	EXPECT(our_text(kstrndup("stone", 2, gfp), "st"));
	EXPECT(our_text(kmemdup("stone", 6, gfp), "stone"));
	EXPECT(our_text(kmemdup_nul("stone", 3, gfp), "sto"));
	EXPECT(our_text(kmemdup_array("stone", 2, 3, gfp), "stone"));
	EXPECT(our_text(kvmemdup("stone", 6, gfp), "stone"));
	EXPECT(our_text(kasprintf(gfp, "%s %d", "stone", 7), "stone 7"));
	EXPECT(!kstrdup(NULL, gfp));
}

static void every_free_takes_both_kinds(void)
{
	size_t used = stats().used;

	for (int slub = 0; slub < 2; slub++) {
		gfp_t gfp = GFP_KERNEL | (slub ? ASHLAR_GFP_SLUB : 0);
		char **strings = kcalloc(2, sizeof(*strings), gfp);
		void (*callback)(const void *) = kfree;
		void *p __free(kfree) = kmalloc(40, gfp);

		EXPECT(ashlar_owns(p) == !slub && ksize(p) >= 40);
		callback(kmalloc(40, gfp));
		kfree(kmalloc(SZ_64K, gfp));
		kvfree(kvmalloc(HUGE_SIZE, gfp));
		kfree_const(kstrdup("stone", gfp));
		kfree_sensitive(kmalloc(40, gfp));
		kvfree_sensitive(kvmalloc(SZ_64K, gfp), SZ_64K);
		kfree_link(kmalloc(40, gfp));
		bitmap_free(kmalloc(40, gfp));
		strings[1] = kstrdup("stone", gfp);
		kfree_strarray(strings, 2);
		objects[0] = kmalloc(40, gfp);
		objects[1] = kmalloc(SZ_64K, GFP_KERNEL);
		kfree_bulk(2, objects);
	}
	kfree(ashlar_alloc(SZ_64K, GFP_KERNEL));
	kvfree(ashlar_alloc(HUGE_SIZE, GFP_KERNEL));
	kvfree(vmalloc(100));
	kfree(NULL);
	EXPECT(stats().used == used);
}

static void a_large_block_grows_into_its_power_of_two(void)
{
	void *p = ashlar_alloc(SZ_512K + 1, GFP_KERNEL), *first = p;

	if (!IS_ENABLED(CONFIG_KASAN)) {
		for (size_t size = SZ_512K + 2; size <= SZ_1M; size += SZ_4K) {
			p = ashlar_realloc(p, size, GFP_KERNEL);
			EXPECT(p == first && ashlar_size(p) == SZ_1M);
		}
	}
	EXPECT(ours(p));
}

static bool cache_stays_on_slub(size_t size, slab_flags_t flags)
{
	struct kmem_cache *cache =
		kmem_cache_create("ported", size, 0, flags, NULL);
	void *p = kmem_cache_alloc(cache, GFP_KERNEL);
	bool stays = p && !ashlar_owns(p);

	kmem_cache_free(cache, p);
	kmem_cache_destroy(cache);
	return stays;
}

static void what_is_not_served_stays_on_slub(void)
{
	char text[] = "utf8";
	substring_t word = { text, text + 4 };
	void *p =
		kmem_cache_alloc(kmalloc_caches[KMALLOC_NORMAL][6], GFP_KERNEL);

	/* That cache is another's. */
	EXPECT(slubs(p));
	EXPECT(slubs(kmalloc(SZ_4K + 1, GFP_KERNEL)));
	EXPECT(slubs(kvmalloc(SZ_4K + 1, GFP_KERNEL)));
	EXPECT(slubs(kmalloc(64, GFP_KERNEL | __GFP_DMA)));
	EXPECT(slubs(kmalloc_node(64, GFP_KERNEL | __GFP_THISNODE, 0)));
	EXPECT(slubs(krealloc(match_strdup(&word), 500, GFP_KERNEL)));
	EXPECT(slubs(krealloc(kmalloc(64, GFP_KERNEL), 8,
			      GFP_KERNEL | ASHLAR_GFP_SLUB)));
	EXPECT(slubs(helper_alloc()));
	EXPECT(cache_stays_on_slub(64, SLAB_CACHE_DMA32));
	EXPECT(cache_stays_on_slub(PAGE_SIZE + 8, 0));
}

/* No cgroup is charged for this task, which is in the root. */
static void hints_are_served(void)
{
	static const gfp_t hints[] = { __GFP_RECLAIMABLE, __GFP_COMP,
				       __GFP_WRITE, __GFP_ACCOUNT };

	for (size_t i = 0; i < ARRAY_SIZE(hints); i++) {
		ashlar_trim();
		EXPECT(ours(kmalloc(64, GFP_KERNEL | hints[i])));
		EXPECT(ours(ashlar_alloc(100000, GFP_KERNEL | hints[i])));
		/* No run of pages is that long. */
		if (hints[i] != __GFP_COMP)
			EXPECT(ours(ashlar_alloc(HUGE_SIZE,
						 GFP_KERNEL | hints[i])));
	}
}

struct item {
	char bytes[40];
	struct rcu_head rcu;
};

/* A cache is named after its type, and no two may share a name. */
struct user_item {
	char bytes[sizeof(struct item)];
};

static void construct(void *item)
{
	memset(item, 0xc5, sizeof(struct item));
}

static void caches_are_on_ashlar(void)
{
	size_t used = stats().used;
	struct kmem_cache *caches[] = {
		KMEM_CACHE(item, SLAB_HWCACHE_ALIGN | SLAB_PANIC),
		KMEM_CACHE_USERCOPY(user_item, SLAB_HWCACHE_ALIGN, bytes),
		kmem_cache_create("ported", sizeof(struct item), 64,
				  SLAB_RECLAIM_ACCOUNT | SLAB_ACCOUNT,
				  construct),
	};

	for (size_t i = 0; i < ARRAY_SIZE(caches); i++) {
		struct kmem_cache *cache = caches[i];

		EXPECT(kmem_cache_size(cache) == sizeof(struct item));
		EXPECT(kmem_cache_alloc_bulk(cache, GFP_KERNEL, 99, objects));
		objects[99] = kmem_cache_alloc(cache, GFP_KERNEL);
		for (int j = 0; j < 100; j++) {
			EXPECT(ashlar_owns(objects[j]));
			EXPECT(IS_ALIGNED((unsigned long)objects[j], 64));
			EXPECT(i < 2 || is_all(objects[j], 0xc5, 40));
		}
		kmem_cache_free(cache, objects[50]);
		objects[50] =
			kmem_cache_alloc(cache, GFP_KERNEL | ASHLAR_GFP_SLUB);
		EXPECT(objects[50] && !ashlar_owns(objects[50]));
		kfree(objects[99]);
		kmem_cache_free_bulk(cache, 99, objects);
		kmem_cache_destroy(cache);
	}
	kmem_cache_destroy(NULL);
	EXPECT(stats().used == used);
}

/* The kernel allocates from the cache too, and frees what this module did. */
static void a_mempool_shares_a_cache(void)
{
	struct kmem_cache *cache = KMEM_CACHE(item, 0);
	mempool_t *pool = mempool_create_slab_pool(2, cache);
	size_t used = stats().used;

	mempool_free(mempool_alloc(pool, GFP_KERNEL), pool);
	mempool_free(kmem_cache_zalloc(cache, GFP_KERNEL), pool);
	EXPECT(stats().used == used);
	mempool_destroy(pool);
	kmem_cache_destroy(cache);
}

static void kfree_rcu_waits_for_readers(void)
{
	static const size_t sizes[] = { 56, 5000, 5000, 100000, HUGE_SIZE };
	struct kmem_cache *cache = KMEM_CACHE(item, SLAB_TYPESAFE_BY_RCU);
	size_t used = stats().used, before, i;
	struct item *item;

	for (i = 0; i < ARRAY_SIZE(sizes); i++)
		objects[i] = ashlar_alloc(sizes[i], GFP_KERNEL);
	objects[i++] = kmem_cache_alloc(cache, GFP_KERNEL);
	objects[i++] = kmalloc(56, GFP_KERNEL | ASHLAR_GFP_SLUB);
	before = stats().used;

	rcu_read_lock();
	while (i--) {
		item = objects[i];
		kvfree_rcu(item, rcu);
	}
	mdelay(20);
	EXPECT(stats().used == before);
	rcu_read_unlock();
	rcu_barrier();
	kfree_rcu_mightsleep(kmalloc(56, GFP_KERNEL));
	EXPECT(stats().used == used);

	/* This has to wait for the object, and not warn of it. */
	item = kmem_cache_alloc(cache, GFP_KERNEL);
	kfree_rcu(item, rcu);
	kmem_cache_destroy(cache);
	EXPECT(stats().used < used);
}

static void a_typesafe_slab_outlives_its_readers(void)
{
	/* In all, far more than the 256 KiB of slabs that a CPU keeps. */
	const size_t size = 1000;
	struct kmem_cache *cache = kmem_cache_create(
		"ported", size, 0, SLAB_TYPESAFE_BY_RCU, NULL);
	size_t held, intact = 0;

	for (int i = 0; i < MANY; i++)
		objects[i] =
			memset(kmem_cache_alloc(cache, GFP_KERNEL), 9, size);
	held = stats().held;
	rcu_read_lock();
	for (int i = 0; i < MANY; i++)
		kmem_cache_free(cache, objects[i]);
	mdelay(20);
	for (int i = 0; i < MANY; i++)
		intact += is_all(objects[i], 9, size);
	EXPECT(intact == MANY && stats().held >= held);
	rcu_read_unlock();
	rcu_barrier();
	EXPECT(stats().held < held - MANY * size / 2);
	kmem_cache_destroy(cache);
}

static void a_node_is_preferred(void)
{
	struct kmem_cache *cache = KMEM_CACHE(item, 0);

	EXPECT(num_online_nodes() == 2);
	/* The second round must not get what the first freed on another node. */
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 400; i += 4) {
			int node = (i / 4 + round) % 2;

			objects[i] = kmalloc_node(64, GFP_KERNEL, node);
			objects[i + 1] = kzalloc_node(SZ_2K, GFP_ATOMIC, node);
			objects[i + 2] = kvmalloc_node(SZ_8K, GFP_KERNEL, node);
			objects[i + 3] =
				kmem_cache_alloc_node(cache, GFP_KERNEL, node);
			for (int j = 0; j < 4; j++) {
				struct page *page =
					virt_to_page(objects[i + j]);

				EXPECT(page_to_nid(page) == node);
				EXPECT(ashlar_owns(objects[i + j]) == (j != 2));
			}
			EXPECT(IS_ALIGNED(__pa(objects[i + 1]), SZ_2K));
		}
		for (int i = 0; i < 400; i += 4) {
			kfree_bulk(3, objects + i);
			kmem_cache_free(cache, objects[i + 3]);
		}
	}
	kmem_cache_destroy(cache);
}

static void *get_from(void *cache, size_t size)
{
	return cache	    ? kmem_cache_alloc(cache, GFP_KERNEL) :
	       size > SZ_4K ? ashlar_alloc(size, GFP_KERNEL) :
			      kmalloc(size, GFP_KERNEL);
}

/*
 * No old bytes come back if the kernel was told to wipe them. Otherwise some
 * do, though not for each kind: a block may be given pages never used before.
 */
static void init_on_alloc_and_free_are_honoured(void)
{
	bool wiped = want_init_on_alloc(0) || want_init_on_free();
	void *cache = kmem_cache_create("ported", 256, 0, 0, NULL);
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, GFP_KERNEL);
	const struct {
		void *cache;
		size_t size;
	} kinds[] = { { NULL, 256 }, { NULL, 100000 }, { cache, 256 } };
	bool zero = true;
	char *p;

	migrate_disable();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		size_t size = kinds[i].size;

		for (int round = 0; round < 4; round++) {
			p = get_from(kinds[i].cache, size);
			zero &= is_all(p, 0, size);
			barrier_data(memset(p, 0x5a, size));
			kfree(p);
			/* All but the link. */
			if (want_init_on_free() && !IS_ENABLED(CONFIG_KASAN))
				EXPECT(is_all(p + 16, 0, size - 16));
		}
	}
	migrate_enable();

	p = ashlar_alloc(256, GFP_KERNEL);
	EXPECT(!wiped || is_all(p, 0, 256));
	barrier_data(memset(p, 0x5a, 256));
	p = ashlar_realloc(p, 100000, GFP_KERNEL);
	EXPECT(!wiped || is_all(p + 256, 0, 100000 - 256));
	ashlar_free(p);

	memset(ashlar_arena_alloc(arena, 256, 0), 0x5a, 256);
	ashlar_arena_reset(arena);
	zero &= is_all(ashlar_arena_alloc(arena, 256, 0), 0, 256);
	EXPECT(zero == wiped);
	ashlar_arena_destroy(arena);
	kmem_cache_destroy(cache);
}

#ifdef CONFIG_NET
static void a_page_fragment_becomes_a_packet(void)
{
	struct sk_buff *skb = build_skb(netdev_alloc_frag(SZ_1K), SZ_1K);

	EXPECT(skb);
	kfree_skb(skb);
}
#endif

static struct test_case cases[] = {
	TEST_CASE(every_name_allocates_on_ashlar),
	TEST_CASE(every_free_takes_both_kinds),
	TEST_CASE(a_large_block_grows_into_its_power_of_two),
	TEST_CASE(what_is_not_served_stays_on_slub),
	TEST_CASE(hints_are_served),
	TEST_CASE(caches_are_on_ashlar),
	TEST_CASE(a_mempool_shares_a_cache),
	TEST_CASE(kfree_rcu_waits_for_readers),
	TEST_CASE(a_typesafe_slab_outlives_its_readers),
	TEST_CASE(a_node_is_preferred),
	TEST_CASE(init_on_alloc_and_free_are_honoured),
#ifdef CONFIG_NET
	TEST_CASE(a_page_fragment_becomes_a_packet),
#endif
	{}
};
TEST_CASES(cases);

MODULE_DESCRIPTION("Tests <ashlar/slab.h>");
MODULE_LICENSE("Dual MIT/GPL");

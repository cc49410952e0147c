// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Makes the mistake whose name is written to the "make" parameter, in a build
 * without KASAN. The write fails unless the allocator leaks what was misused,
 * and goes on working.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/skbuff.h>
#include <linux/vmalloc.h>

#include <ashlar/ashlar.h>

/* Here the kernel's own is wanted. */
#undef kfree

#define MANY 1000

static unsigned int size = 64;
module_param(size, uint, 0600);

/* How many of many new blocks lie at @p, or -1 if one cannot be had. */
static int times_handed_out(const void *p)
{
	static void *blocks[MANY];
	int count = size > SZ_32K ? 4 : MANY, times = 0;
	bool failed = false;

	for (int i = 0; i < count; i++) {
		blocks[i] = ashlar_alloc(size, GFP_KERNEL);
		failed |= !blocks[i];
		times += blocks[i] == p;
	}
	for (int i = 0; i < count; i++)
		ashlar_free(blocks[i]);
	return failed ? -1 : times;
}

static bool double_free(char *p)
{
	void *other = ashlar_alloc(size, GFP_KERNEL);
	int times;

	ashlar_free(p);
	ashlar_free(other);
	ashlar_free(p);
	times = times_handed_out(p);
	return times == 0 || times == 1;
}

/* The block stays live, so freeing it properly draws no second warning. */
static bool misaligned(char *p)
{
	bool kept;

	ashlar_free(p + 8);
	kept = !times_handed_out(p) && !times_handed_out(p + 8);
	ashlar_free(p);
	return kept;
}

static bool link_overwritten(char *p)
{
	static long bait[2];

	ashlar_free(p);
	WRITE_ONCE(*(void **)p, bait);
	return !times_handed_out(bait) && !times_handed_out(p);
}

static bool wrong_cache(char *p)
{
	struct ashlar_cache *cache = ashlar_cache_create("c", 64, 0, NULL);
	bool kept;

	ashlar_cache_free(cache, p);
	kept = !times_handed_out(p);
	ashlar_free(p);
	return !ashlar_cache_destroy(cache) && kept;
}

/* It is the kernel's to free, and stays as it was. */
static bool survives_free(char *p, char *foreign)
{
	memset(foreign, 1, size);
	ashlar_free(foreign);
	ashlar_free(p);
	OPTIMIZER_HIDE_VAR(foreign);
	return !memchr_inv(foreign, 1, size) && !times_handed_out(foreign);
}

static bool block_of_slub(char *p)
{
	char *foreign = kvmalloc(size, GFP_KERNEL | ASHLAR_GFP_SLUB);
	bool survived = survives_free(p, foreign);

	kvfree(foreign);
	return survived;
}

/* As the page cache has, with its buffers. */
static bool page_with_private(char *p)
{
	struct page *page = alloc_page(GFP_KERNEL);
	bool survived;

	set_page_private(page, PAGE_SIZE);
	survived = survives_free(p, page_address(page));
	set_page_private(page, 0);
	__free_page(page);
	return survived;
}

static bool small_number(char *p)
{
	ashlar_free((void *)(long)size);
	ashlar_free(p);
	return true;
}

static bool error_pointer(char *p)
{
	ashlar_free(ERR_PTR(-(long)size));
	ashlar_free(p);
	return true;
}

/* The kernel drops a reference to the page each time, and the page must stay. */
static bool freed_by_the_kernel(char *p)
{
	struct page *page = virt_to_page(p);

	memset(p, 1, size);
	kfree(p);
	for (int i = 0; i < PAGE_SIZE / size; i++)
		kfree(ashlar_alloc(size, GFP_KERNEL));
	ashlar_trim();
	OPTIMIZER_HIDE_VAR(p);
	return page_count(page) && ashlar_owns(p) && !memchr_inv(p, 1, size) &&
	       !times_handed_out(p);
}

static bool freed_by_both(char *p)
{
	kfree(p);
	OPTIMIZER_HIDE_VAR(p);
	ashlar_free(p);
	ashlar_trim();
	return page_count(virt_to_page(p));
}

static bool busy_kmem_cache(char *p)
{
	struct kmem_cache *cache = kmem_cache_create("busy", size, 0, 0, NULL);
	char *object = kmem_cache_alloc(cache, GFP_KERNEL);

	kmem_cache_destroy(cache);
	ashlar_free(p);
	return ashlar_size(object) >= size;
}

static bool wrong_kmem_cache(char *p)
{
	struct kmem_cache *cache = kmem_cache_create("c", size, 0, 0, NULL);

	kmem_cache_free(cache, p);
	kmem_cache_destroy(cache);
	ashlar_free(p);
	return true;
}

static bool busy_cache(char *p)
{
	struct ashlar_cache *cache = ashlar_cache_create("busy", 64, 0, NULL);
	void *object = ashlar_cache_alloc(cache, GFP_KERNEL);
	bool refused = ashlar_cache_destroy(cache) == -EBUSY;

	ashlar_cache_free(cache, object);
	ashlar_free(p);
	return !ashlar_cache_destroy(cache) && refused;
}

static bool zone_flag(char *p)
{
	ashlar_free(p);
	return !ashlar_alloc(size, GFP_KERNEL | __GFP_DMA32);
}

static bool accounted(char *p)
{
	ashlar_free(p);
	ashlar_trim();
	p = ashlar_alloc(size, GFP_KERNEL_ACCOUNT);
	ashlar_free(p);
	return p;
}

/* Neighbours are freed as one chain, which must not become a loop. */
static bool double_free_in_bulk(char *p)
{
	struct ashlar_cache *cache = ashlar_cache_create("c", size, 0, NULL);
	void *objects[5];

	ashlar_cache_alloc_bulk(cache, GFP_KERNEL, 4, objects);
	objects[4] = objects[3];
	objects[3] = objects[1];
	ashlar_cache_free_bulk(cache, 5, objects);
	ashlar_free(p);
	return !ashlar_cache_destroy(cache);
}

#ifdef CONFIG_NET
/* The compiler cannot see that the size is 0, which stands for kmalloc(). */
static bool given_to_the_network(char *p)
{
	unsigned int frag_size = 0;
	bool refused;

	OPTIMIZER_HIDE_VAR(frag_size);
	refused = !build_skb(p, frag_size);
	ashlar_free(p);
	return refused;
}
#endif

#define MISTAKE(function) { #function, function }

static const struct {
	const char *name;
	bool (*survive)(char *block);
} mistakes[] = {
	MISTAKE(double_free),	       MISTAKE(misaligned),
	MISTAKE(link_overwritten),     MISTAKE(wrong_cache),
	MISTAKE(block_of_slub),	       MISTAKE(page_with_private),
	MISTAKE(small_number),	       MISTAKE(error_pointer),
	MISTAKE(freed_by_the_kernel),  MISTAKE(freed_by_both),
	MISTAKE(busy_kmem_cache),      MISTAKE(wrong_kmem_cache),
	MISTAKE(busy_cache),	       MISTAKE(zone_flag),
	MISTAKE(double_free_in_bulk),  MISTAKE(accounted),
#ifdef CONFIG_NET
	MISTAKE(given_to_the_network),
#endif
};

static int make_mistake(const char *name, const struct kernel_param *param)
{
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		if (sysfs_streq(name, mistakes[i].name))
			return mistakes[i].survive(
				       ashlar_alloc(size, GFP_KERNEL)) ?
				       0 :
				       -EIO;
	return -EINVAL;
}

static const struct kernel_param_ops make_ops = { .set = make_mistake };
module_param_cb(make, &make_ops, NULL, 0200);

MODULE_DESCRIPTION("Checks that Ashlar survives misuse");
MODULE_LICENSE("Dual MIT/GPL");

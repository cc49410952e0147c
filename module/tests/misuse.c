// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Makes the mistake whose name is written to the "make" parameter, in a build
 * without KASAN. The write fails unless the allocator leaks what was misused,
 * and goes on working.
 */
#include <linux/module.h>
#include <linux/sizes.h>

#include <ashlar/ashlar.h>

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

#define MISTAKE(function) { #function, function }

static const struct {
	const char *name;
	bool (*survive)(char *block);
} mistakes[] = {
	MISTAKE(double_free),
	MISTAKE(misaligned),
	MISTAKE(link_overwritten),
	MISTAKE(wrong_cache),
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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Makes the mistake whose name is written to the "make" parameter. */
#include <linux/module.h>
#include <linux/sizes.h>

#include <ashlar/ashlar.h>

/* Reports name this function, which tells them from any in Ashlar itself. */
static noinline void touch_byte(const char *p)
{
	READ_ONCE(*p);
}

static void overflow(size_t size)
{
	char *p = ashlar_alloc(size, GFP_KERNEL);

	touch_byte(p + size);
	ashlar_free(p);
}

static void use_after_free(size_t size)
{
	char *p = ashlar_alloc(size, GFP_KERNEL);

	ashlar_free(p);
	touch_byte(p + size - 1);
}

static void shrunk_overflow(size_t size)
{
	char *p = ashlar_alloc(size, GFP_KERNEL);

	p = ashlar_realloc(p, size - 3, GFP_KERNEL);
	touch_byte(p + size - 3);
	ashlar_free(p);
}

static void double_free(size_t size)
{
	char *p = ashlar_alloc(size, GFP_KERNEL);

	ashlar_free(p);
	ashlar_free(p);
}

static void free_of_a_static(size_t size)
{
	static char bytes[64];

	ashlar_free(bytes);
}

static void cache_overflow(size_t size)
{
	struct ashlar_cache *cache = ashlar_cache_create("c", size, 0, NULL);
	char *p = ashlar_cache_alloc(cache, GFP_KERNEL);

	touch_byte(p + size);
	ashlar_cache_free(cache, p);
	ashlar_cache_destroy(cache);
}

static void cache_use_after_free(size_t size)
{
	struct ashlar_cache *cache = ashlar_cache_create("c", size, 0, NULL);
	char *p = ashlar_cache_alloc(cache, GFP_KERNEL);

	ashlar_cache_free(cache, p);
	touch_byte(p);
	ashlar_cache_destroy(cache);
}

static void arena_overflow(size_t size)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, GFP_KERNEL);
	char *p = ashlar_arena_alloc(arena, size, 0);

	ashlar_arena_alloc(arena, size, 0);
	touch_byte(p + size);
	ashlar_arena_destroy(arena);
}

static void use_after_rewind(size_t size)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, GFP_KERNEL);
	struct ashlar_mark mark = ashlar_arena_mark(arena);
	char *p = ashlar_arena_alloc(arena, size, 0);

	ashlar_arena_rewind(arena, mark);
	touch_byte(p);
	ashlar_arena_destroy(arena);
}

static void use_after_reset(size_t size)
{
	struct ashlar_arena *arena = ashlar_arena_create("a", 0, GFP_KERNEL);
	char *p = ashlar_arena_alloc(arena, size, 0);

	ashlar_arena_reset(arena);
	touch_byte(p);
	ashlar_arena_destroy(arena);
}

/* The control: the last byte is the caller's to use. */
static void none(size_t size)
{
	char *p = ashlar_alloc(size, GFP_KERNEL);

	touch_byte(p + size - 1);
	ashlar_free(p);
}

static void leak(size_t size)
{
	struct ashlar_cache *cache = ashlar_cache_create("leaky", 40, 0, NULL);
	struct ashlar_arena *arena = ashlar_arena_create("lost", 0, GFP_KERNEL);

	for (int i = 0; i < 3; i++)
		ashlar_cache_alloc(cache, GFP_KERNEL);
	ashlar_arena_alloc(arena, 100, 0);
	ashlar_alloc(size, GFP_KERNEL);
	ashlar_alloc(SZ_1M, GFP_KERNEL);
}

static struct ashlar_arena *holding_arena;
static void **holders[2];
/* Inverted, so that kmemleak does not take them for pointers. */
static unsigned long hidden[8];

/* Blocks of 1001 and 100001 bytes are lost. Those of 2001 are held by others. */
static void lose_blocks(size_t size)
{
	holding_arena =
		ashlar_arena_create("a", ASHLAR_ARENA_CONCURRENT, GFP_KERNEL);
	holders[0] = ashlar_arena_alloc(holding_arena, sizeof(void *), 0);
	holders[1] = ashlar_alloc(sizeof(void *), GFP_KERNEL);
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		*holders[i] = ashlar_alloc(2001, GFP_KERNEL);
	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		hidden[i] = ~(unsigned long)ashlar_alloc(i % 2 ? 1001 : 100001,
							 GFP_KERNEL);
	ashlar_free(ashlar_alloc(2001, GFP_KERNEL));
}

static void find_blocks(size_t size)
{
	for (size_t i = 0; i < ARRAY_SIZE(hidden); i++)
		ashlar_free((void *)~hidden[i]);
	for (size_t i = 0; i < ARRAY_SIZE(holders); i++)
		ashlar_free(*holders[i]);
	ashlar_free(holders[1]);
	ashlar_arena_destroy(holding_arena);
}

static void count_failures(size_t size)
{
	int plain = 0, nofail = 0;

	for (int i = 0; i < 10; i++) {
		void *p = ashlar_alloc(size, GFP_KERNEL | __GFP_NOWARN);
		void *q = ashlar_alloc(size, GFP_KERNEL | __GFP_NOFAIL);

		plain += !p;
		nofail += !q;
		ashlar_free(p);
		ashlar_free(q);
	}
	pr_info("failures: %d, and %d with __GFP_NOFAIL\n", plain, nofail);
}

/* It finds an object in its bin, so no other check is on its way. */
static void sleep_under_a_lock(size_t size)
{
	static DEFINE_SPINLOCK(lock);

	ashlar_free(ashlar_alloc(size, GFP_KERNEL));
	spin_lock(&lock);
	ashlar_free(ashlar_alloc(size, GFP_KERNEL));
	spin_unlock(&lock);
}

#define MISTAKE(function) { #function, function }

static const struct {
	const char *name;
	void (*make)(size_t size);
} mistakes[] = {
	MISTAKE(overflow),
	MISTAKE(use_after_free),
	MISTAKE(shrunk_overflow),
	MISTAKE(double_free),
	MISTAKE(free_of_a_static),
	MISTAKE(cache_overflow),
	MISTAKE(cache_use_after_free),
	MISTAKE(arena_overflow),
	MISTAKE(use_after_rewind),
	MISTAKE(use_after_reset),
	MISTAKE(none),
	MISTAKE(leak),
	MISTAKE(lose_blocks),
	MISTAKE(find_blocks),
	MISTAKE(count_failures),
	MISTAKE(sleep_under_a_lock),
};

static unsigned int size = 64;
module_param(size, uint, 0600);

static int make_mistake(const char *name, const struct kernel_param *param)
{
	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++) {
		if (sysfs_streq(name, mistakes[i].name)) {
			mistakes[i].make(size);
			return 0;
		}
	}
	return -EINVAL;
}

static const struct kernel_param_ops make_ops = { .set = make_mistake };
module_param_cb(make, &make_ops, NULL, 0200);

MODULE_DESCRIPTION("Misuses Ashlar on purpose");
MODULE_LICENSE("Dual MIT/GPL");

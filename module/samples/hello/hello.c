// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A client of Ashlar: keeps greetings in a named cache, their text in an arena. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/list.h>
#include <linux/module.h>

#include <ashlar/ashlar.h>

#define TEXT_SIZE 24

struct greeting {
	struct list_head link;
	char *text;
};

static unsigned int count = 1000;
module_param(count, uint, 0444);
MODULE_PARM_DESC(count, "Greetings to keep");

static struct ashlar_cache *cache;
static struct ashlar_arena *arena;
static LIST_HEAD(greetings);

static int add_greeting(unsigned int number)
{
	char *text = ashlar_arena_alloc(arena, TEXT_SIZE, 1);
	struct greeting *greeting;

	if (!text)
		return -ENOMEM;
	snprintf(text, TEXT_SIZE, "hello %u", number);

	greeting = ashlar_cache_alloc(cache, GFP_KERNEL);
	if (!greeting)
		return -ENOMEM;
	greeting->text = text;
	list_add(&greeting->link, &greetings);
	return 0;
}

static void hello_exit(void)
{
	struct greeting *greeting, *next;

	list_for_each_entry_safe(greeting, next, &greetings, link)
		ashlar_cache_free(cache, greeting);
	ashlar_cache_destroy(cache);
	ashlar_arena_destroy(arena);
}
module_exit(hello_exit);

static int __init hello_init(void)
{
	unsigned int i;

	cache = ashlar_cache_create("greeting", sizeof(struct greeting), 0,
				    NULL);
	if (!cache)
		return -ENOMEM;
	arena = ashlar_arena_create("greeting-text", 0, GFP_KERNEL);
	if (!arena) {
		ashlar_cache_destroy(cache);
		return -ENOMEM;
	}
	for (i = 0; i < count; i++) {
		if (add_greeting(i)) {
			hello_exit();
			return -ENOMEM;
		}
	}
	pr_info("%u greetings\n", count);
	return 0;
}
module_init(hello_init);

MODULE_DESCRIPTION("A sample client of Ashlar");
MODULE_LICENSE("Dual MIT/GPL");

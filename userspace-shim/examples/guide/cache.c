// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>

struct value {
	struct value *first_user;
	int number;
};

/* Objects are to be freed in this state, and come back in it. */
static void construct(void *object)
{
	*(struct value *)object = (struct value){ .number = -1 };
}

int main(void)
{
	struct ashlar_cache *cache;
	struct value *value;

	cache = ashlar_cache_create("value", sizeof(*value), 0, construct);
	value = cache ? ashlar_cache_alloc(cache, ASHLAR_GFP) : NULL;
	if (!value)
		err(1, "cache");

	printf("constructed: %d\n", value->number);
	if (ashlar_cache_destroy(cache) == -EBUSY)
		puts("busy while an object lives");
	ashlar_cache_free(cache, value);
	return ashlar_cache_destroy(cache);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Each function returns 0 if all is well. */
#include <ashlar/ashlar.h>
#include <string.h>

#include "expect.h"

static size_t bytes_in_ashlar(void)
{
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	return stats.used;
}

int use_api(void)
{
	struct ashlar_cache *cache = ashlar_cache_create("node", 40, 0, NULL);
	void *p = ashlar_alloc(100, ASHLAR_GFP);

	EXPECT(cache && p);
	ashlar_cache_free(cache, ashlar_cache_alloc(cache, ASHLAR_GFP));
	ashlar_free(p);
	return ashlar_cache_destroy(cache);
}

int malloc_is_ashlar(void)
{
	size_t before = bytes_in_ashlar();
	void *p = malloc(100);
	size_t after = bytes_in_ashlar();

	free(p);
	return after == before;
}

int malloc_is_not_ashlar(void)
{
	return !malloc_is_ashlar();
}

/* libc allocates with the program's malloc. */
int free_what_libc_allocated(void)
{
	free(strdup("block"));
	return malloc_is_ashlar();
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the module and the reports need of caches, beyond <ashlar/cache.h>. */
#ifndef ASHLAR_CORE_CACHE_H
#define ASHLAR_CORE_CACHE_H

#include <ashlar/cache.h>

#include <core/slab/pool.h>

#define MAX_OBJECT_SIZE SZ_1M

/*
 * These are the arguments of ashlar_cache_create(), and two that struct pool
 * explains.
 */
struct cache_spec {
	const char *name;
	size_t size;
	size_t align;
	void (*ctor)(void *object);
	void (*retire)(struct ashlar_slab *slab);
	int node;
};

struct ashlar_cache *ashlar_cache_new(const struct cache_spec *spec, gfp_t gfp);

typedef void (*cache_fn)(struct pool *pool, size_t object_size, void *context);

/*
 * Calls @fn, under caches_lock, for the first cache at or after *@index, and
 * moves *@index past it. Returns false if there is none.
 */
bool ashlar_cache_visit_next(unsigned int *index, cache_fn fn, void *context);

#endif /* ASHLAR_CORE_CACHE_H */

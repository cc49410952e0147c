/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_CACHE_H
#define ASHLAR_CACHE_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

struct ashlar_cache;

/**
 * ashlar_cache_create() - create a cache of objects of one size
 * @name: its name in the statistics, copied; at most %ASHLAR_NAME_MAX bytes
 * @size: the size of an object, from 1 byte to 1 MiB
 * @align: a power of two up to 4096, or 0 for 16
 * @ctor: %NULL, or a function that is run on each object when its slab is
 *        made, not on each allocation. Objects must be freed in the state that
 *        it leaves them in.
 *
 * Context: Process context. May sleep.
 * Return: The cache, or %NULL: %EINVAL, %ENAMETOOLONG, %ENOMEM, or %ENOSPC
 * when 4096 caches exist.
 */
ASHLAR_API struct ashlar_cache *ashlar_cache_create(const char *name,
						    size_t size, size_t align,
						    void (*ctor)(void *));

/**
 * ashlar_cache_alloc() - allocate an object
 * @cache: the cache
 * @gfp: as for ashlar_alloc(); %ASHLAR_ZERO is refused if there is a
 *       constructor
 *
 * Context: As for ashlar_alloc(). The constructor runs in this context.
 * Return: The object, or %NULL: %ENOMEM or %EINVAL.
 */
ASHLAR_API void *ashlar_cache_alloc(struct ashlar_cache *cache,
				    ashlar_gfp_t gfp);

/**
 * ashlar_cache_free() - free an object
 * @cache: the cache that it came from
 * @p: the object; %NULL is ignored
 *
 * Context: As for ashlar_free().
 */
ASHLAR_API void ashlar_cache_free(struct ashlar_cache *cache, void *p);

/**
 * ashlar_cache_alloc_bulk() - allocate many objects
 * @cache: the cache
 * @gfp: as for ashlar_cache_alloc()
 * @n: how many
 * @objects: room for @n pointers
 *
 * Context: As for ashlar_cache_alloc().
 * Return: @n, or 0 with none allocated: %ENOMEM or %EINVAL.
 */
ASHLAR_API size_t ashlar_cache_alloc_bulk(struct ashlar_cache *cache,
					  ashlar_gfp_t gfp, size_t n,
					  void **objects);

/**
 * ashlar_cache_free_bulk() - free many objects
 * @cache: the cache that they came from
 * @n: how many
 * @objects: the objects, however they were allocated; %NULL ones are ignored
 *
 * It is fastest for objects in the order of their allocation.
 *
 * Context: As for ashlar_free().
 */
ASHLAR_API void ashlar_cache_free_bulk(struct ashlar_cache *cache, size_t n,
				       void **objects);

/**
 * ashlar_cache_destroy() - destroy a cache and give back its slabs
 * @cache: the cache; %NULL is ignored
 *
 * Context: Process context. May sleep. No other call may be using @cache or
 * freeing its objects.
 * Return: 0, or -EBUSY while objects are live; the cache then stays usable,
 * and the kernel logs a warning.
 */
ASHLAR_API int ashlar_cache_destroy(struct ashlar_cache *cache);

ASHLAR_END_DECLS

#endif /* ASHLAR_CACHE_H */

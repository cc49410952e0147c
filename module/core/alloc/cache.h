/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_CORE_CACHE_H
#define ASHLAR_CORE_CACHE_H

#include <linux/types.h>

struct pool;

typedef void (*cache_fn)(struct pool *pool, size_t object_size, void *context);

/*
 * Calls @fn, under caches_lock, for the first cache at or after *@index, and
 * moves *@index past it. Returns false if there is none.
 */
bool ashlar_cache_visit_next(unsigned int *index, cache_fn fn, void *context);

#endif /* ASHLAR_CORE_CACHE_H */

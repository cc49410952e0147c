// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The figures behind slabinfo, mallinfo2() and the statistics files. */
#include <linux/string.h>

#include <core/base/limit.h>
#include <core/alloc/cache.h>
#include <core/cpu/heap.h>
#include "stats.h"

static struct ashlar_usage pool_usage(struct pool *pool, size_t object_size)
{
	long capacity = atomic_long_read(&pool->capacity);
	/* The counts move while they are read, so keep the sum possible. */
	long live = capacity ? clamp(heaps_count_live(pool), 0L, capacity) : 0;

	return (struct ashlar_usage){
		.name = pool->name,
		.kind = pool_is_cache(pool) ? ASHLAR_USAGE_CACHE :
					      ASHLAR_USAGE_CLASS,
		.object_size = object_size,
		.objects = live,
		.capacity = capacity,
		.slabs = atomic_long_read(&pool->slabs),
		.used = live * object_size,
		.reserved = atomic_long_read(&pool->bytes),
	};
}

/* A copy, as the cache may be destroyed before it is reported. */
struct cache_usage {
	struct ashlar_usage usage;
	char name[ASHLAR_NAME_MAX + 1];
};

static void describe_cache(struct pool *pool, size_t object_size, void *context)
{
	struct cache_usage *copy = context;

	copy->usage = pool_usage(pool, object_size);
	copy->usage.name = memcpy(copy->name, pool->name, sizeof(copy->name));
}

static void report_blocks(ashlar_usage_fn fn, void *context)
{
	struct cache_usage cache;
	unsigned int index = 0;

	if (ashlar_init())
		return;
	for (unsigned int id = 0; id < NR_CLASSES; id++) {
		struct pool *pool = &class_pools[id];
		struct ashlar_usage usage = pool_usage(pool, pool->stride);

		fn(&usage, context);
	}
	large_report(fn, context);
	while (cache_visit_next(&index, describe_cache, &cache))
		fn(&cache.usage, context);
}

void ashlar_for_each_usage(ashlar_usage_fn fn, void *context)
{
	report_blocks(fn, context);
	ashlar_arenas_report(fn, context);
}

static void add_used(const struct ashlar_usage *usage, void *stats)
{
	((struct ashlar_stats *)stats)->used += usage->used;
}

void ashlar_read_stats(struct ashlar_stats *stats)
{
	size_t held = budget_held();

	*stats = (struct ashlar_stats){
		.mapped = held,
		.resident = held,
		.held = held,
		.peak = max(budget_peak(), held),
	};
	report_blocks(add_used, stats);
	ashlar_home_footprint(stats);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Gathers the figures behind slabinfo, mallinfo2() and the statistics files. */
#include <ashlar/stats.h>
#include <linux/string.h>

#include <core/base/limit.h>
#include <core/alloc/cache.h>
#include <core/cpu/heap.h>
#include <core/alloc/large.h>
#include <core/arena/internal.h>

static struct ashlar_usage pool_usage(struct pool *pool, size_t object_size)
{
	long capacity = atomic_long_read(&pool->capacity);
	/*
	 * The counts change while they are read, so their sum may be out of
	 * range.
	 */
	long live = capacity ?
			    clamp(ashlar_heaps_count_live(pool), 0L, capacity) :
			    0;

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

static void report_large(ashlar_usage_fn fn, void *context)
{
	struct ashlar_usage usage = { .name = "large",
				      .kind = ASHLAR_USAGE_LARGE };

	usage.objects = ashlar_large_count(&usage.used);
	usage.capacity = usage.objects;
	usage.slabs = usage.objects;
	usage.reserved = usage.used;
	fn(&usage, context);
}

/*
 * A cache's figures are copied, since it may be destroyed before they are
 * reported.
 */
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
		struct pool *pool = &ashlar_class_pools[id];
		struct ashlar_usage usage = pool_usage(pool, pool->stride);

		fn(&usage, context);
	}
	report_large(fn, context);
	while (ashlar_cache_visit_next(&index, describe_cache, &cache))
		fn(&cache.usage, context);
}

static void describe_arena(const struct ashlar_arena *arena,
			   struct ashlar_usage *usage)
{
	const struct arena_chunk *chunk = &arena->head;

	usage->used = ashlar_arena_used(arena);
	usage->reserved = ashlar_arena_reserved(arena);
	usage->slabs = !arena_grows(arena);
	while ((chunk = chunk_next(chunk)))
		usage->slabs++;
}

void ashlar_for_each_usage(ashlar_usage_fn fn, void *context)
{
	report_blocks(fn, context);
	ashlar_arenas_visit(describe_arena, fn, context);
}

static void add_used(const struct ashlar_usage *usage, void *stats)
{
	((struct ashlar_stats *)stats)->used += usage->used;
}

void ashlar_read_stats(struct ashlar_stats *stats)
{
	size_t held = ashlar_bytes_held();

	*stats = (struct ashlar_stats){
		.mapped = held,
		.resident = held,
		.held = held,
		.peak = max(ashlar_bytes_peak(), held),
	};
	report_blocks(add_used, stats);
	ashlar_home_footprint(stats);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reclaim can get two things from Ashlar: what each CPU caches, and the free pages
 * of slabs that a few survivors keep alive. It gets the lot, with one IPI to each CPU.
 */
#include <linux/errno.h>
#include <linux/shrinker.h>
#include <trace/events/ashlar.h>

#include <core/cpu/heap.h>
#include <core/cpu/reclaim.h>

#include "glue.h"

static struct shrinker *shrinker;

/*
 * At most the free bytes of each size class that has sparse slabs. A scan leaves
 * none listed as sparse, so what it could not free is not counted again.
 */
static size_t count_sparse(void)
{
	size_t bytes = 0;

	for (unsigned int id = 0; id < NR_CLASSES; id++) {
		struct pool *pool = &ashlar_class_pools[id];

		if (!list_empty(&pool->sparse))
			bytes += max(atomic_long_read(&pool->bytes) -
					     ashlar_heaps_count_live(pool) *
						     pool->stride,
				     0L);
	}
	return bytes;
}

unsigned long ashlar_count_reclaimable(void)
{
	return DIV_ROUND_UP(ashlar_heaps_count_idle() + count_sparse(),
			    PAGE_SIZE);
}

static unsigned long count_pages(struct shrinker *unused,
				 struct shrink_control *control)
{
	return ashlar_count_reclaimable();
}

/* Not ashlar_trim(): that waits for a worker, which reclaim must not. */
static unsigned long drain_pages(struct shrinker *unused,
				 struct shrink_control *control)
{
	size_t freed;

	if (!ashlar_count_reclaimable())
		return SHRINK_STOP;
	freed = ashlar_reclaim_all(GFP_KERNEL);
	trace_ashlar_trim(freed);
	return freed / PAGE_SIZE ?: SHRINK_STOP;
}

int __init ashlar_shrinker_init(void)
{
	static const struct shrinker model __initconst = {
		.count_objects = count_pages,
		.scan_objects = drain_pages,
		.seeks = DEFAULT_SEEKS,
	};

	shrinker = shrinker_start(&model, "ashlar");
	return shrinker ? 0 : -ENOMEM;
}

void ashlar_shrinker_exit(void)
{
	shrinker_free(shrinker);
}

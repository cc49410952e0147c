// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * All that reclaim can get from Ashlar is what each CPU caches: free
 * objects and a few empty slabs. It gets the lot, with one IPI to each.
 */
#include <linux/errno.h>
#include <linux/shrinker.h>
#include <trace/events/ashlar.h>

#include <core/cpu/heap.h>
#include <core/cpu/reclaim.h>

#include "glue.h"

static struct shrinker *shrinker;

static unsigned long count_pages(struct shrinker *unused,
				 struct shrink_control *control)
{
	return ashlar_heaps_count_idle() / PAGE_SIZE;
}

/* Not ashlar_trim(): that waits for a worker, which reclaim must not. */
static unsigned long drain_pages(struct shrinker *unused,
				 struct shrink_control *control)
{
	size_t freed;

	if (!ashlar_heaps_count_idle())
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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Implements core/base/home.h for user space, mostly by calling the shim's
 * kernel.
 */
#include <ashlar/stats.h>
#include <core/base/home.h>
#include <linux/mm.h>
#include <linux/preempt.h>
#include <stdlib.h>

#include "../kernel/mm/address_space.h"
#include "../kernel/os/decommit.h"
#include "../kernel/os/os.h"
#include "../kernel/mm/checker.h"
#include "../kernel/mm/page_alloc.h"
#include "../kernel/mm/decay.h"
#include "../kernel/mm/vmalloc.h"
#include "../kernel/sched/cpu.h"
#include "hooks.h"

hook_fn publish_hook, background_hook;
__thread void *ashlar_malloc_caller;

/* This is weak, so that the tests can survive the mistakes that they make. */
__weak void ashlar_home_misuse(const char *mistake, const void *address)
{
	os_abort("%s at %p", mistake, address);
}

bool ashlar_home_reentered(void)
{
	return unlikely(preempt_count());
}

/*
 * libc may free a few blocks after a thread's last chance to go offline, and a
 * thread that came online for those would never leave.
 */
bool ashlar_home_wants_heap(void)
{
	static __thread unsigned int frees;

	return !(++frees % HEAPLESS_FREES);
}

bool ashlar_home_sync_cpu(unsigned int cpu)
{
	return cpu_sync(cpu);
}

bool ashlar_home_fence_cpus(void)
{
	return os_fence_threads();
}

unsigned int ashlar_home_alloc_runs(struct kvec *runs, unsigned int most,
				    size_t least, size_t total)
{
	return alloc_runs(runs, most, least, total);
}

void ashlar_home_free_runs(const struct kvec *runs, unsigned int count)
{
	free_runs(runs, count);
}

void *ashlar_home_resize(void *block, size_t old_size, size_t new_size,
			 gfp_t gfp)
{
	if (is_vmalloc_addr(block))
		return vremap(block, old_size, new_size, gfp);
	if (!vmalloc_suits(new_size))
		return pages_extend(block + old_size, new_size - old_size,
				    gfp) ?
			       block :
			       NULL;
	return gfpflags_allow_blocking(gfp) ?
		       vmalloc_from_run(block, old_size, new_size, gfp) :
		       NULL;
}

void ashlar_home_vfree(void *start, size_t size)
{
	checker_allow(start, size);
	vfree_sized(start, size);
}

void *ashlar_home_map(size_t size, bool shared, gfp_t gfp)
{
	void *start = shared ? os_map_shared(size) : os_map(NULL, size);

	if (start)
		space_count(size);
	return start;
}

void ashlar_home_unmap(void *start, size_t size, bool keep_mapping)
{
	if (keep_mapping) {
		size = whole_pages(&start, size);
		os_discard_shared(start, size);
	} else {
		space_unmap(start, size);
	}
}

size_t ashlar_home_reclaim(size_t freed)
{
	return pages_trim();
}

void ashlar_home_footprint(struct ashlar_stats *stats)
{
	size_t written;

	pages_footprint(&written, &stats->huge);
	stats->resident += written;
	stats->mapped = space_mapped();
}

void ashlar_home_limit(size_t bytes)
{
	decay_set_limit(bytes);
}

void ashlar_home_publish(void)
{
	hook_fn publish = READ_ONCE(publish_hook);
	hook_fn background = READ_ONCE(background_hook);

	if (ashlar_home_reentered())
		return;
	decay_tick();
	if (unlikely(publish))
		publish();
	if (unlikely(background))
		background();
}

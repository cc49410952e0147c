// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The core's home in user space. */
#include <ashlar/stats.h>
#include <core/base/home.h>
#include <errno.h>
#include <linux/mm.h>
#include <stdlib.h>

#include "../kernel/mm/address_space.h"
#include "../kernel/os/decommit.h"
#include "../kernel/os/os.h"
#include "../kernel/mm/checker.h"
#include "../kernel/mm/page_alloc.h"
#include "../kernel/mm/vmalloc.h"
#include "publish.h"

const bool ashlar_home_shares = true;
void (*publish_hook)(void);

void *ashlar_home_fail(int error)
{
	errno = error;
	return NULL;
}

/* Weak, so that the tests can survive the mistakes that they make. */
__weak void ashlar_home_misuse(const char *mistake, const void *address)
{
	os_warn("%s at %p", mistake, address);
	abort();
}

void *ashlar_home_resize(void *block, size_t old_size, size_t new_size,
			 gfp_t gfp)
{
	if (is_vmalloc_addr(block))
		return vremap(block, new_size, gfp);
	return pages_extend(block + old_size, new_size - old_size, gfp) ?
		       block :
		       NULL;
}

void ashlar_home_vfree(void *start, size_t size)
{
	checker_allow(start, size);
	vfree(start);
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
	size_t dirty;

	pages_footprint(&dirty, &stats->huge);
	stats->huge += vmalloc_huge_bytes();
	stats->resident += dirty;
	stats->mapped = space_mapped();
}

void ashlar_home_publish(void)
{
	void (*hook)(void) = READ_ONCE(publish_hook);

	if (unlikely(hook))
		hook();
}

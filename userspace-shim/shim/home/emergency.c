// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A lock-free bump allocator for signal handlers. emergency.h says when it is
 * used.
 */
#include <core/base/home.h>
#include <errno.h>
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "../kernel/mm/address_space.h"
#include "emergency.h"

/*
 * A region is laid out as a segment whose pages belong to no slab, so free()
 * takes its slow path.
 */
struct region {
	struct page pages[SEGMENT_SIZE / PAGE_SIZE];
	struct region *older;
	size_t size;
	size_t used;
};

static struct region *newest;

/*
 * Cuts a block from @region. It follows its size, and starts in a page that has
 * an entry in ->pages.
 */
static void *carve(struct region *region, size_t size, size_t align)
{
	size_t used = READ_ONCE(region->used), start;

	do {
		start = ALIGN(used + sizeof(size_t), align);
		if (start >= SEGMENT_SIZE || start + size > region->size)
			return NULL;
	} while (!try_cmpxchg(&region->used, &used, start + size));
	((size_t *)((void *)region + start))[-1] = size;
	return (void *)region + start;
}

void *ashlar_emergency_alloc(size_t size, size_t align)
{
	/* Pairs with the cmpxchg below. */
	struct region *region = smp_load_acquire(&newest);
	size_t region_size;
	void *p;

	if (size > LONG_MAX / 2 || align > SEGMENT_SIZE / 2)
		return ashlar_home_fail(ENOMEM);
	size = size ?: 1;
	p = region ? carve(region, size, align) : NULL;
	if (p)
		return p;

	region_size = ALIGN(sizeof(*region) + align + size + SZ_1M, SZ_1M);
	region = space_map(region_size, false);
	if (!region)
		return ashlar_home_fail(ENOMEM);
	region->size = region_size;
	region->used = sizeof(*region);
	p = carve(region, size, align);
	while (!try_cmpxchg(&newest, &region->older, region))
		;
	return p;
}

size_t ashlar_emergency_size(const void *p)
{
	/* Pairs with the cmpxchg in ashlar_emergency_alloc(). */
	struct region *region = smp_load_acquire(&newest);

	for (; unlikely(region); region = region->older)
		if ((size_t)(p - (void *)region) < region->size)
			return ((const size_t *)p)[-1];
	return 0;
}

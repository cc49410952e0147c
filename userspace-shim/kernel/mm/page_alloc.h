/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the page allocator offers beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_MM_PAGE_ALLOC_H
#define ASHLAR_KERNEL_MM_PAGE_ALLOC_H

#include <linux/gfp.h>

/* Takes the free pages that follow an allocation, if there are enough. */
bool pages_extend(void *end, size_t size, gfp_t gfp);

/* Gives back every free page, and returns the bytes that were resident. */
size_t pages_trim(void);

/* Gives back free pages, so that @size bytes mapped elsewhere add no peak. */
void pages_make_way(size_t size);

/*
 * Unmaps empty segments, and the free @tails of the others, for want of address
 * space. False if there was nothing to unmap.
 */
bool pages_unmap_unused(bool tails);

/* Bytes of free pages that are resident, and of blocks with huge pages. */
void pages_footprint(size_t *dirty, size_t *huge);

#endif /* ASHLAR_KERNEL_MM_PAGE_ALLOC_H */

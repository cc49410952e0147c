/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the page allocator offers beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_MM_PAGE_ALLOC_H
#define ASHLAR_KERNEL_MM_PAGE_ALLOC_H

#include <linux/gfp.h>

/* Takes the free pages that follow an allocation, if there are enough. */
bool pages_extend(void *end, size_t size, gfp_t gfp);

/* Unmaps the free blocks of segments. False if there were none. */
bool pages_unmap_unused(void);

/* Bytes of free pages that are resident, and of blocks with huge pages. */
void pages_footprint(size_t *dirty, size_t *huge);

#endif /* ASHLAR_KERNEL_MM_PAGE_ALLOC_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The page allocator's functions, and the flags that say how a caller may be
 * served.
 */
#ifndef ASHLAR_SHIM_LINUX_GFP_H
#define ASHLAR_SHIM_LINUX_GFP_H

#include <ashlar/types.h>
#include <linux/types.h>

#define __GFP_DIRECT_RECLAIM ASHLAR_GFP
#define __GFP_ZERO ASHLAR_ZERO

#define GFP_KERNEL __GFP_DIRECT_RECLAIM
#define GFP_ATOMIC 0U

/* These change nothing here, and users cannot pass them. */
#define __GFP_NOWARN 0U
#define __GFP_NORETRY 0U
#define __GFP_RETRY_MAYFAIL 0U
#define __GFP_MEMALLOC 0U
#define __GFP_NOMEMALLOC 0U
#define __GFP_HARDWALL 0U
#define __GFP_NOFAIL 0U
#define __GFP_NOLOCKDEP 0U
#define __GFP_RECLAIMABLE 0U
#define __GFP_COMP 0U
#define __GFP_WRITE 0U
#define __GFP_ACCOUNT 0U

#define NUMA_NO_NODE (-1)

static inline bool gfpflags_allow_blocking(gfp_t gfp)
{
	return gfp & __GFP_DIRECT_RECLAIM;
}

void *alloc_pages_exact(size_t size, gfp_t gfp);
#define alloc_pages_exact_nid(node, size, gfp) alloc_pages_exact(size, gfp)

/* Any whole pages of an allocation may be freed apart from the rest. */
void free_pages_exact(void *start, size_t size);

#endif /* ASHLAR_SHIM_LINUX_GFP_H */

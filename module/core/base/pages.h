/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Takes pages from the page allocator and returns them, charging them to the
 * limit. Call these functions with no lock held.
 */
#ifndef ASHLAR_CORE_PAGES_H
#define ASHLAR_CORE_PAGES_H

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/uio.h>

/*
 * These flags are accepted but not passed to the page allocator, so no cgroup
 * is charged. The core itself keeps a block with __GFP_COMP physically
 * contiguous.
 */
#define GFP_HINTS (__GFP_RECLAIMABLE | __GFP_COMP | __GFP_WRITE | __GFP_ACCOUNT)

/* A page allocator that serves some sizes faster may round @size up to one. */
#ifndef alloc_pages_size_roundup
#define alloc_pages_size_roundup(size) (size)
#endif

/* Takes @size bytes of pages, on @node if it can, unless that is NUMA_NO_NODE. */
void *ashlar_pages_get_on(int node, size_t size, gfp_t gfp);
void ashlar_pages_put(void *start, size_t size);

/* Takes an extent as ashlar_home_alloc_runs() does, and charges it. */
unsigned int ashlar_runs_get(struct kvec *runs, unsigned int most, size_t least,
			     size_t total);
/* Frees @count runs, and returns their bytes. */
size_t ashlar_runs_put(const struct kvec *runs, unsigned int count);

static inline void *ashlar_pages_get(size_t size, gfp_t gfp)
{
	return ashlar_pages_get_on(NUMA_NO_NODE, size, gfp);
}

/* Returns the flags for a request that has a fallback, and so need not try hard. */
static inline gfp_t gfp_try(gfp_t gfp)
{
	return (gfp & ~(__GFP_RETRY_MAYFAIL | __GFP_NOFAIL)) | __GFP_NOWARN |
	       __GFP_NORETRY;
}

/* Removes the flags that __vmalloc() warns of in later kernels. */
static inline gfp_t gfp_for_vmalloc(gfp_t gfp)
{
	return gfp & ~(GFP_HINTS | __GFP_MEMALLOC | __GFP_NOMEMALLOC);
}

#endif /* ASHLAR_CORE_PAGES_H */

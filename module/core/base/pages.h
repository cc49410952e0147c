/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Pages from the kernel, charged to the limit. Call with no lock held. */
#ifndef ASHLAR_CORE_PAGES_H
#define ASHLAR_CORE_PAGES_H

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/uio.h>

/*
 * Flags that are accepted, and kept from the page allocator. So no cgroup is
 * charged. With __GFP_COMP a block is physically contiguous.
 */
#define GFP_HINTS (__GFP_RECLAIMABLE | __GFP_COMP | __GFP_WRITE | __GFP_ACCOUNT)

/* A page allocator that serves some sizes faster may round @size up to one. */
#ifndef alloc_pages_size_roundup
#define alloc_pages_size_roundup(size) (size)
#endif

/* Prefers @node, unless that is NUMA_NO_NODE. */
void *ashlar_pages_get_on(int node, size_t size, gfp_t gfp);
void ashlar_pages_put(void *start, size_t size);

/* As ashlar_home_alloc_runs() and ashlar_home_free_runs(). */
unsigned int ashlar_runs_get(struct kvec *runs, unsigned int most, size_t least,
			     size_t total);
/* Returns the bytes freed. */
size_t ashlar_runs_put(const struct kvec *runs, unsigned int count);

static inline void *ashlar_pages_get(size_t size, gfp_t gfp)
{
	return ashlar_pages_get_on(NUMA_NO_NODE, size, gfp);
}

/* For a request that has a fallback, which is cheaper than reclaim. */
static inline gfp_t gfp_try(gfp_t gfp)
{
	return (gfp & ~(__GFP_RETRY_MAYFAIL | __GFP_NOFAIL)) | __GFP_NOWARN |
	       __GFP_NORETRY;
}

/* Later kernels' __vmalloc() warns of these. */
static inline gfp_t gfp_for_vmalloc(gfp_t gfp)
{
	return gfp & ~(GFP_HINTS | __GFP_MEMALLOC | __GFP_NOMEMALLOC);
}

#endif /* ASHLAR_CORE_PAGES_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The kernel cannot tell the size of one of Ashlar's blocks. Its krealloc() would
 * drop the bytes or run into the next block, and its kfree_sensitive() would not
 * wipe them. So a module gets weak definitions of the functions that need a size,
 * and the linker binds to them those of its files that were built without
 * <ashlar/slab.h>. Such a file has the kernel's kfree(), so it gets SLUB's blocks.
 */
#ifndef ASHLAR_SLAB_SIZING_H
#define ASHLAR_SLAB_SIZING_H

#include <linux/version.h>

#include "slab-calls.h"

/* Built into a kernel, these would lose to the kernel's own. */
#ifdef MODULE

__weak notrace size_t ksize(const void *p)
{
	return ashlar_ksize(p);
}

__weak notrace void kfree_sensitive(const void *p)
{
	ashlar_kfree_sensitive(p);
}

#ifdef krealloc_node_align

#ifdef DECL_TOKEN_PARAMS
#define ASHLAR_SIZE_PARAMS DECL_TOKEN_PARAMS(size, token)
#else
#define ASHLAR_SIZE_PARAMS size_t size
#endif

__weak notrace void *krealloc_node_align_noprof(const void *p,
						ASHLAR_SIZE_PARAMS,
						unsigned long align, gfp_t gfp,
						int node)
{
	return ashlar_krealloc(p, size, align, gfp | ASHLAR_GFP_SLUB, node);
}

__weak notrace void *kvrealloc_node_align_noprof(const void *p,
						 ASHLAR_SIZE_PARAMS,
						 unsigned long align, gfp_t gfp,
						 int node)
{
	return ashlar_kvrealloc(p, SIZE_MAX, size, align, gfp | ASHLAR_GFP_SLUB,
				node);
}

#else

/* The allocation profiler, in 6.10, gave the symbols a suffix. */
#ifdef krealloc
#define ASHLAR_SYMBOL(name) name##_noprof
#else
#define ASHLAR_SYMBOL(name) name
#endif

__weak notrace void *ASHLAR_SYMBOL(krealloc)(const void *p, size_t size,
					     gfp_t gfp)
{
	return ashlar_krealloc(p, size, 1, gfp | ASHLAR_GFP_SLUB, NUMA_NO_NODE);
}

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
__weak notrace void *ASHLAR_SYMBOL(kvrealloc)(const void *p, size_t old_size,
					      size_t size, gfp_t gfp)
{
	return ashlar_kvrealloc(p, old_size, size, 1, gfp | ASHLAR_GFP_SLUB,
				NUMA_NO_NODE);
}
#else
__weak notrace void *kvrealloc_noprof(const void *p, size_t size, gfp_t gfp)
{
	return ashlar_kvrealloc(p, SIZE_MAX, size, 1, gfp | ASHLAR_GFP_SLUB,
				NUMA_NO_NODE);
}
#endif

#endif /* krealloc_node_align */

#endif /* MODULE */

#endif /* ASHLAR_SLAB_SIZING_H */

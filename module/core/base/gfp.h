/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_CORE_GFP_H
#define ASHLAR_CORE_GFP_H

#include <linux/gfp.h>
#include <linux/preempt.h>

/*
 * Slabs are shared by all callers, so flags that choose a zone, a node or a
 * cgroup cannot be honoured. Nor can __GFP_NOFAIL, under a limit.
 */
#define ASHLAR_GFP_SERVED                                                      \
	(GFP_KERNEL | GFP_ATOMIC | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY | \
	 __GFP_RETRY_MAYFAIL | __GFP_MEMALLOC | __GFP_NOMEMALLOC |             \
	 __GFP_HARDWALL)

/* An NMI may interrupt the holder of any lock, so it is never served. */
static __always_inline bool ashlar_gfp_valid(gfp_t gfp)
{
	return !(gfp & ~ASHLAR_GFP_SERVED) && !in_nmi();
}

/* Valid, and asks for no zeroing. */
static __always_inline bool ashlar_gfp_plain(gfp_t gfp)
{
	return !(gfp & (~ASHLAR_GFP_SERVED | __GFP_ZERO)) && !in_nmi();
}

#endif /* ASHLAR_CORE_GFP_H */

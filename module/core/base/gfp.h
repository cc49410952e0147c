/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Checks of the gfp flags that callers pass, and of the context that they call
 * in.
 */
#ifndef ASHLAR_CORE_GFP_H
#define ASHLAR_CORE_GFP_H

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/preempt.h>

#include "home.h"
#include "pages.h"

/*
 * The flags that the core serves. Slabs are shared by all callers, so no caller
 * can choose a zone or a node.
 */
#define ASHLAR_GFP_SERVED                                                      \
	(GFP_KERNEL | GFP_ATOMIC | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY | \
	 __GFP_RETRY_MAYFAIL | __GFP_NOFAIL | __GFP_MEMALLOC |                 \
	 __GFP_NOMEMALLOC | __GFP_HARDWALL | __GFP_NOLOCKDEP | GFP_HINTS)

/* An NMI may interrupt the holder of any lock, so it is never served. */
static __always_inline bool gfp_is_served(gfp_t gfp)
{
	return !(gfp & ~ASHLAR_GFP_SERVED) && !in_nmi();
}

/* Tells whether @gfp is served, and logs why not, for a caller that then fails. */
static __always_inline bool ashlar_gfp_valid(gfp_t gfp)
{
	if (likely(gfp_is_served(gfp)))
		return true;
	ashlar_home_warn_gfp(gfp & ~ASHLAR_GFP_SERVED);
	return false;
}

/* Tells whether all flags of @gfp are served, and none asks for zeroing. */
static __always_inline bool gfp_flags_plain(gfp_t gfp)
{
	return !(gfp & (~ASHLAR_GFP_SERVED | __GFP_ZERO));
}

/*
 * Tells whether a fast path may serve a request: it is valid and needs no
 * zeroing.
 */
static __always_inline bool ashlar_gfp_plain(gfp_t gfp)
{
	return gfp_flags_plain(gfp) && !in_nmi() && !want_init_on_alloc(0);
}

/* Adds __GFP_ZERO if the kernel runs with init_on_alloc. */
static __always_inline gfp_t gfp_with_init(gfp_t gfp)
{
	return want_init_on_alloc(0) ? gfp | __GFP_ZERO : gfp;
}

#endif /* ASHLAR_CORE_GFP_H */

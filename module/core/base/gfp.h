/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_CORE_GFP_H
#define ASHLAR_CORE_GFP_H

#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/preempt.h>

#include "home.h"
#include "pages.h"

/* Slabs are shared by all callers, so none can choose a zone or a node. */
#define ASHLAR_GFP_SERVED                                                      \
	(GFP_KERNEL | GFP_ATOMIC | __GFP_ZERO | __GFP_NOWARN | __GFP_NORETRY | \
	 __GFP_RETRY_MAYFAIL | __GFP_NOFAIL | __GFP_MEMALLOC |                 \
	 __GFP_NOMEMALLOC | __GFP_HARDWALL | __GFP_NOLOCKDEP | GFP_HINTS)

/* An NMI may interrupt the holder of any lock, so it is never served. */
static __always_inline bool gfp_is_served(gfp_t gfp)
{
	return !(gfp & ~ASHLAR_GFP_SERVED) && !in_nmi();
}

/* The same, where the alternative is to fail. */
static __always_inline bool ashlar_gfp_valid(gfp_t gfp)
{
	if (likely(gfp_is_served(gfp)))
		return true;
	ashlar_home_warn_gfp(gfp & ~ASHLAR_GFP_SERVED);
	return false;
}

static __always_inline bool gfp_flags_plain(gfp_t gfp)
{
	return !(gfp & (~ASHLAR_GFP_SERVED | __GFP_ZERO));
}

/* Valid, and no zeroing is wanted. */
static __always_inline bool ashlar_gfp_plain(gfp_t gfp)
{
	return gfp_flags_plain(gfp) && !in_nmi() && !want_init_on_alloc(0);
}

static __always_inline gfp_t gfp_with_init(gfp_t gfp)
{
	return want_init_on_alloc(0) ? gfp | __GFP_ZERO : gfp;
}

#endif /* ASHLAR_CORE_GFP_H */

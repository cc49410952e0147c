/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Pages from the kernel, charged to the limit. Call with no lock held. */
#ifndef ASHLAR_CORE_PAGES_H
#define ASHLAR_CORE_PAGES_H

#include <linux/gfp.h>
#include <linux/mm.h>

void *ashlar_pages_get(size_t size, gfp_t gfp);
void ashlar_pages_put(void *start, size_t size);

/* For a request that has a fallback, which is cheaper than reclaim. */
static inline gfp_t gfp_try(gfp_t gfp)
{
	return (gfp & ~__GFP_RETRY_MAYFAIL) | __GFP_NOWARN | __GFP_NORETRY;
}

#endif /* ASHLAR_CORE_PAGES_H */

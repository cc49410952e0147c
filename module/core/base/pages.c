// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "limit.h"
#include "pages.h"
#include "shadow.h"

void *ashlar_pages_get_on(int node, size_t size, gfp_t gfp)
{
	if (!ashlar_charge_gfp(size, gfp))
		return NULL;
	return ashlar_settle(size, alloc_pages_exact_nid(node, size,
							 gfp & ~GFP_HINTS));
}

void ashlar_pages_put(void *start, size_t size)
{
	ashlar_shadow(start, size, ASHLAR_ACCESS_OPEN);
	free_pages_exact(start, size);
	ashlar_uncharge(size);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar_trim(), which gives back all that is free. A debug build checks the
 * heap first.
 */
#include <ashlar/alloc.h>
#include <linux/gfp.h>
#include <trace/events/ashlar.h>

#include <core/cpu/reclaim.h>

#include "verify.h"

size_t ashlar_trim(void)
{
	size_t given_back;

	if (ashlar_home_reentered())
		return 0;
#ifdef CONFIG_ASHLAR_DEBUG
	ashlar_verify_heap(false);
#endif
	given_back = ashlar_home_reclaim(ashlar_reclaim_all(GFP_KERNEL));
	trace_ashlar_trim(given_back);
	ashlar_home_publish();
	return given_back;
}

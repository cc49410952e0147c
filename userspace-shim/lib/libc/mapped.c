// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Counts the heap of gcc's collector towards the limit, and in the statistics. */
#include <ashlar/alloc.h>
#include <core/base/limit.h>
#include <errno.h>

#include "../../shim/kernel/mm/decay.h"
#include "../stats/process.h"
#include "mapped.h"

/* The charge is never settled, so the bytes do not count as Ashlar's own. */
static bool charge_collected(size_t bytes)
{
	if (ashlar_charge(bytes))
		return true;
	ashlar_trim();
	return ashlar_charge(bytes) || ashlar_home_fail(ENOMEM);
}

bool ashlar_mapped(size_t collected)
{
	static size_t before;

	if (collected > before && !charge_collected(collected - before))
		return false;
	if (collected < before)
		ashlar_settle(before - collected, NULL);
	decay_count_mapped(collected - before);
	if (collected > before)
		decay_make_room(collected - before);
	before = collected;
	ashlar_stats_collected(collected);
	return true;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "../stats/process.h"
#include "mapped.h"

void ashlar_mapped(size_t collected)
{
	ashlar_stats_collected(collected);
}

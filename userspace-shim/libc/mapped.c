// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "../stats/process.h"
#include "mapped.h"

void ashlar_mapped(size_t size, size_t collected, bool may_start_thread)
{
	ashlar_stats_mapped(size, collected, may_start_thread);
}

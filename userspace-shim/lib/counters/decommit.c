// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The allocator's own way of giving pages back, for any range. */
#include <ashlar/counters.h>

#include "../../shim/kernel/os/decommit.h"

long ashlar_decommit(void *start, size_t len)
{
	return decommit_range(start, len);
}

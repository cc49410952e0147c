// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Passes the core's shadow marks on to ASan or Valgrind. */
#include <core/base/shadow.h>

#include "../kernel/mm/checker.h"

void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access)
{
	if (access == ASHLAR_ACCESS_OPEN)
		checker_allow(start, size);
	else
		checker_forbid(start, size);
}

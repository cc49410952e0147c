// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kernel's random numbers, from the system. */
#include <linux/random.h>

#include "os.h"

u64 get_random_u64(void)
{
	return os_random();
}

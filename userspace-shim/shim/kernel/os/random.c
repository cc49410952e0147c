// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/random.h>

#include "os.h"

u64 get_random_u64(void)
{
	return os_random();
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <core/home.h>

void ashlar_home_publish(void)
{
}

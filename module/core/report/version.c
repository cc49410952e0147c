// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The release's number, for programs that ask at run time. */
#include <ashlar/version.h>

const char *ashlar_version(void)
{
	return ASHLAR_VERSION;
}

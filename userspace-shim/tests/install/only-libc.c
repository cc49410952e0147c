// SPDX-License-Identifier: GPL-2.0 OR MIT
/* As only-new.cc, but all allocation happens inside libc. */
#include <stdio.h>

int main(void)
{
	puts(fmemopen(NULL, 32 << 20, "w+") ? "libc" : "ashlar");
	return 0;
}

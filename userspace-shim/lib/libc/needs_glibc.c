// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Linked with another C library, this function's name is the error message. */
#include <stdlib.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>

static __attribute__((__used__)) const char *
this_Ashlar_is_for_glibc__build_one_with_your_C_librarys_compiler(void)
{
	return gnu_get_libc_version();
}
#endif

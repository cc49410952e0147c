/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Sets errno, for code that makes a raw system call in place of one of libc's
 * functions.
 */
#ifndef ASHLAR_KERNEL_OS_ERRNO_H
#define ASHLAR_KERNEL_OS_ERRNO_H

#include <errno.h>

/* Turns the result of a system call into that of a libc function. */
static inline long with_errno(long result)
{
	if (result >= 0)
		return result;
	errno = -result;
	return -1;
}

#endif /* ASHLAR_KERNEL_OS_ERRNO_H */

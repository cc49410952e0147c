/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* libc's string functions, and one that only the kernel has. */
#ifndef ASHLAR_SHIM_LINUX_STRING_H
#define ASHLAR_SHIM_LINUX_STRING_H

#include <linux/types.h>
#include <string.h>

/* Returns the first byte that is not @value, or NULL. */
static inline void *memchr_inv(const void *start, int value, size_t size)
{
	for (const u8 *byte = start; size; byte++, size--)
		if (*byte != (u8)value)
			return (void *)byte;
	return NULL;
}

#endif /* ASHLAR_SHIM_LINUX_STRING_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* glibc's <errno.h> gets its numbers from the system's file of this name. */
#ifndef ASHLAR_SHIM_LINUX_ERRNO_H
#define ASHLAR_SHIM_LINUX_ERRNO_H

#if __has_include_next(<linux/errno.h>)
#include_next <linux/errno.h>
#else
#include <errno.h>
#endif

#endif /* ASHLAR_SHIM_LINUX_ERRNO_H */

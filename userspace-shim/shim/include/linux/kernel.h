/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The kernel's small general macros. */
#ifndef ASHLAR_SHIM_LINUX_KERNEL_H
#define ASHLAR_SHIM_LINUX_KERNEL_H

#include <limits.h>
#include <linux/align.h>
#include <linux/build_bug.h>
#include <linux/container_of.h>
#include <linux/lockdep.h>
#include <linux/minmax.h>
#include <linux/types.h>
#include <stdio.h>

#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX UINT64_MAX

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d) (((n) + (d) - 1) / (d))

#define might_sleep() ashlar_might_sleep(__func__)
#define might_sleep_if(condition) ((condition) ? might_sleep() : (void)0)

#endif /* ASHLAR_SHIM_LINUX_KERNEL_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Checks that a caller which may block in an allocation is allowed to sleep. */
#ifndef ASHLAR_SHIM_LINUX_SCHED_MM_H
#define ASHLAR_SHIM_LINUX_SCHED_MM_H

#include <linux/gfp.h>
#include <linux/kernel.h>

#define might_alloc(gfp) might_sleep_if(gfpflags_allow_blocking(gfp))

#endif /* ASHLAR_SHIM_LINUX_SCHED_MM_H */

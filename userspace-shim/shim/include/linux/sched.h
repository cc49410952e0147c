/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* For the suites. */
#ifndef ASHLAR_SHIM_LINUX_SCHED_H
#define ASHLAR_SHIM_LINUX_SCHED_H

#include <sched.h>

#define cond_resched() sched_yield()

#endif /* ASHLAR_SHIM_LINUX_SCHED_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A thread can be preempted anywhere, so it need not offer to be. */
#ifndef ASHLAR_SHIM_LINUX_SCHED_H
#define ASHLAR_SHIM_LINUX_SCHED_H

#define cond_resched() ((void)0)

#endif /* ASHLAR_SHIM_LINUX_SCHED_H */

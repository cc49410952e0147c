/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What CPUs offer beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_CPU_H
#define ASHLAR_KERNEL_CPU_H

#include <linux/types.h>

/* Whether @cpu has left any section of its local lock that it was in at the last fence. */
bool cpu_sync(unsigned int cpu);

/* Keeps the calling thread, which has not been online, from coming online. */
void cpu_stay_offline(void);

/* Whether any thread that has come online has yet to exit. */
bool cpu_any_thread_lives(void);

/* If set, this is called by the thread whose exit makes that false. */
extern void (*cpu_last_thread_hook)(void);

/* Registers the fork handlers, for a caller that comes before any other's. */
void ashlar_watch_forks_first(void);

#endif /* ASHLAR_KERNEL_CPU_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the shim's CPUs offer beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_CPU_H
#define ASHLAR_KERNEL_CPU_H

#include <linux/types.h>

/*
 * Tells whether @cpu has dropped its local lock since the last fence, or did
 * not hold it then.
 */
bool cpu_sync(unsigned int cpu);

/* Keeps the calling thread, which has not been online, from coming online. */
void cpu_stay_offline(void);

/* Tells whether any thread that has come online has yet to exit. */
bool cpu_any_thread_lives(void);

/* If this is set, the last such thread calls it as it exits. */
extern void (*cpu_last_thread_hook)(void);

/* Registers the fork handlers, for a caller that comes before any other's. */
void ashlar_watch_forks_first(void);

#endif /* ASHLAR_KERNEL_CPU_H */

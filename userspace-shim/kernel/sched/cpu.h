/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What CPUs offer beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_CPU_H
#define ASHLAR_KERNEL_CPU_H

#include <linux/types.h>

/* Whether @cpu has left any section of its local lock that it was in before. */
bool cpu_sync(unsigned int cpu);

/* Registers the fork handlers, unless that has been done. */
void ashlar_watch_forks(void);

#endif /* ASHLAR_KERNEL_CPU_H */

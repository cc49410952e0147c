/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* There are as many CPUs as there have ever been threads at once. */
#ifndef ASHLAR_SHIM_LINUX_CPUMASK_H
#define ASHLAR_SHIM_LINUX_CPUMASK_H

#include <linux/atomic.h>

extern unsigned int ashlar_nr_cpu_ids;

/* This acquire pairs with the release in unit_create(). */
#define nr_cpu_ids smp_load_acquire(&ashlar_nr_cpu_ids)

/* CPU 0 stands for the threads that are offline. */
#define for_each_possible_cpu(cpu) for (cpu = 1; cpu < nr_cpu_ids; cpu++)

/* For the suites, which can start as many threads as they like. */
#define num_online_cpus() 4096U

#endif /* ASHLAR_SHIM_LINUX_CPUMASK_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* For the suites: there are as many CPUs as anyone starts threads. */
#ifndef ASHLAR_SHIM_LINUX_CPUMASK_H
#define ASHLAR_SHIM_LINUX_CPUMASK_H

#define num_online_cpus() 4096U

#endif /* ASHLAR_SHIM_LINUX_CPUMASK_H */

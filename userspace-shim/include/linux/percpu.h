/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A thread is a CPU, and can reach only its own variables. */
#ifndef ASHLAR_SHIM_LINUX_PERCPU_H
#define ASHLAR_SHIM_LINUX_PERCPU_H

#define DECLARE_PER_CPU(type, name) extern __thread type name
#define DEFINE_PER_CPU(type, name) __thread type name

#define this_cpu_ptr(p) (p)
#define this_cpu_read(variable) (variable)
#define this_cpu_write(variable, value) ((variable) = (value))
#define this_cpu_inc_return(variable) (++(variable))

/* Only hotplug callbacks use this, and they run on the thread that exits. */
#define per_cpu_ptr(p, cpu) ((void)(cpu), (p))

#endif /* ASHLAR_SHIM_LINUX_PERCPU_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A thread is a CPU, and can reach only its own variables. */
#ifndef ASHLAR_SHIM_LINUX_PERCPU_H
#define ASHLAR_SHIM_LINUX_PERCPU_H

#include <linux/build_bug.h>
#include <linux/types.h>

#define DECLARE_PER_CPU(type, name) extern __thread type name

#ifdef CONFIG_ASHLAR_DEBUG
/* See kernel/migrate.c, which can deal with one variable. */
#define MAX_PERCPU_SIZE 64

void ashlar_may_migrate(void);
void *ashlar_percpu_variable(size_t *size);

#define DEFINE_PER_CPU(type, name)                      \
	static_assert(sizeof(type) <= MAX_PERCPU_SIZE); \
	void *ashlar_percpu_variable(size_t *size)      \
	{                                               \
		*size = sizeof(type);                   \
		return &name;                           \
	}                                               \
	__thread type name
#else
#define ashlar_may_migrate() ((void)0)
#define DEFINE_PER_CPU(type, name) __thread type name
#endif

#define this_cpu_ptr(p) (ashlar_may_migrate(), (p))
#define this_cpu_read(variable) (*this_cpu_ptr(&(variable)))
#define this_cpu_write(variable, value) (this_cpu_read(variable) = (value))
#define this_cpu_inc_return(variable) (++this_cpu_read(variable))

/* Only hotplug callbacks use this, and they run on the thread that exits. */
#define per_cpu_ptr(p, cpu) ((void)(cpu), (p))

#endif /* ASHLAR_SHIM_LINUX_PERCPU_H */

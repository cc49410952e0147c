/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A thread is a CPU. Its copy of the one per-CPU variable is in a unit that
 * outlives it, so others can always reach it. The variable itself serves all
 * threads that are offline, and is the model for the copies.
 */
#ifndef ASHLAR_SHIM_LINUX_PERCPU_H
#define ASHLAR_SHIM_LINUX_PERCPU_H

#include <linux/build_bug.h>
#include <linux/compiler.h>
#include <linux/types.h>

#define MAX_PERCPU_SIZE 48

extern __thread void *ashlar_this_unit;
void *ashlar_unit_of(unsigned int cpu);

#define DECLARE_PER_CPU(type, name)                             \
	extern type name;                                       \
	static __always_inline size_t percpu_offset(void *part) \
	{                                                       \
		return (char *)part - (char *)&name;            \
	}                                                       \
	static_assert(sizeof(type) <= MAX_PERCPU_SIZE && !offsetof(type, lock))

/* The linker tells sched/unit.c where it is, as it tells the kernel. */
#define DEFINE_PER_CPU(type, name) \
	type name __attribute__((__section__("ashlar_percpu"), __used__))

#ifdef CONFIG_ASHLAR_DEBUG
/* See sched/migrate.c. */
void ashlar_may_migrate(void);
#else
#define ashlar_may_migrate() ((void)0)
#endif

/* Nothing else refers to the variable, and lld would drop its section. */
static inline void *percpu_keep(void *part)
{
	__asm__ volatile("" : : "r"(part));
	return part;
}

#define per_cpu_ptr(p, cpu) \
	((typeof(p))(ashlar_unit_of(cpu) + percpu_offset(percpu_keep(p))))
#define this_cpu_ptr(p) \
	(ashlar_may_migrate(), (typeof(p))(ashlar_this_unit + percpu_offset(p)))
#define this_cpu_read(variable) READ_ONCE(*this_cpu_ptr(&(variable)))

#endif /* ASHLAR_SHIM_LINUX_PERCPU_H */

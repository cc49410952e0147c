/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Per-CPU areas. They are reused and never freed, and their numbers with them. */
#ifndef ASHLAR_KERNEL_AREA_H
#define ASHLAR_KERNEL_AREA_H

#include <linux/cache.h>
#include <linux/local_lock.h>

struct cpu_area {
	union {
		local_lock_t lock;
		char variable[MAX_PERCPU_SIZE];
	};
	unsigned int cpu;
	bool online;
	union {
		/* The thread's other CPU, in a debug build. */
		struct cpu_area *twin;
		struct cpu_area *next_unused;
	};
} ____cacheline_aligned;

/* NULL if there is no memory for one. */
struct cpu_area *area_get(void);
void area_put(struct cpu_area *area);

/* NULL stands for being offline. */
struct cpu_area *this_area(void);
void area_switch(struct cpu_area *area);

#endif /* ASHLAR_KERNEL_AREA_H */

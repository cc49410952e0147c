/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Per-CPU units. They are reused and never freed, and their numbers with them. */
#ifndef ASHLAR_KERNEL_UNIT_H
#define ASHLAR_KERNEL_UNIT_H

#include <linux/cache.h>
#include <linux/local_lock.h>

struct percpu_unit {
	union {
		local_lock_t lock;
		char variable[MAX_PERCPU_SIZE];
	};
	unsigned int cpu;
	bool online;
	union {
		/* The thread's other CPU, in a debug build. */
		struct percpu_unit *twin;
		struct percpu_unit *next_unused;
	};
} ____cacheline_aligned;

/* NULL if there is no memory for one. */
struct percpu_unit *unit_get(void);
void unit_put(struct percpu_unit *unit);

/* NULL stands for being offline. */
struct percpu_unit *this_unit(void);
void unit_switch(struct percpu_unit *unit);

#endif /* ASHLAR_KERNEL_UNIT_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A unit is one CPU's copy of the per-CPU variable. Units are reused and never
 * freed, and so are their CPU numbers.
 */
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
		/* In a debug build, this is the thread's other CPU. */
		struct percpu_unit *twin;
		struct percpu_unit *next_unused;
	};
} ____cacheline_aligned;

/* Takes a unit and marks it online. Returns NULL if there is no memory for one. */
struct percpu_unit *unit_get(void);
void unit_put(struct percpu_unit *unit);

/*
 * These two get and set the calling thread's unit, which is NULL while it is
 * offline.
 */
struct percpu_unit *this_unit(void);
void unit_switch(struct percpu_unit *unit);

#endif /* ASHLAR_KERNEL_UNIT_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Moves threads between CPUs, to test the core. In a debug build each thread is
 * two CPUs, and tosses a coin for which one it is on wherever the kernel could
 * have moved it.
 */
#include <linux/lockdep.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/smp.h>

#include "unit.h"

#ifdef CONFIG_ASHLAR_DEBUG

static __thread unsigned int pinned;
/* The seed is fixed, so every run makes the same tosses. */
static __thread u32 coin = 1;

static void change_cpu(void)
{
	if (this_unit() && this_unit()->twin)
		unit_switch(this_unit()->twin);
}

/* Tosses the coin with Marsaglia's xorshift, which never reaches 0. */
static bool toss(void)
{
	coin ^= coin << 13;
	coin ^= coin >> 17;
	coin ^= coin << 5;
	return coin >> 31;
}

void ashlar_may_migrate(void)
{
	if (!pinned && ashlar_preemptible() && toss())
		change_cpu();
}

void migrate_disable(void)
{
	pinned++;
}

void on_each_cpu(void (*func)(void *info), void *info, int wait)
{
	ashlar_might_sleep(__func__);
	ashlar_lock_acquire("an interrupt");
	for (int cpu = 0; cpu < 2; cpu++) {
		func(info);
		change_cpu();
	}
	ashlar_lock_release("an interrupt");
}

#endif /* CONFIG_ASHLAR_DEBUG */

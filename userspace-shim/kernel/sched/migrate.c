// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * In a debug build each thread is two CPUs, and tosses a coin for which one it
 * is on wherever the kernel could have moved it. A move exchanges the per-CPU
 * variable with a parked copy. The two CPUs share a number.
 */
#include <linux/lockdep.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/smp.h>
#include <linux/string.h>

#ifdef CONFIG_ASHLAR_DEBUG

static __thread char parked[MAX_PERCPU_SIZE];
static __thread unsigned int pinned;
/* The same tosses in every run; 0 until the copy has been made. */
static __thread u32 coin;

static void change_cpu(void)
{
	char leaving[MAX_PERCPU_SIZE];
	size_t size;
	void *variable = ashlar_percpu_variable(&size);

	/* Every write is preceded by a move, so this is the initial value. */
	if (!coin) {
		memcpy(parked, variable, size);
		coin = 1;
	}
	memcpy(leaving, variable, size);
	memcpy(variable, parked, size);
	memcpy(parked, leaving, size);
}

/* By Marsaglia's xorshift, which never reaches 0. */
static bool toss(void)
{
	coin ^= coin << 13;
	coin ^= coin >> 17;
	coin ^= coin << 5;
	return coin >> 31;
}

void ashlar_may_migrate(void)
{
	if (!coin || (!pinned && ashlar_preemptible() && toss()))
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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Threads as CPUs: online at their first slow path, offline as they exit. */
#include <linux/atomic.h>
#include <linux/cpu.h>
#include <linux/preempt.h>
#include <linux/spinlock.h>
#include <pthread.h>

#include "fork.h"

/* Numbers start at 1 and are not reused. */
static atomic_t last_cpu;
static __thread unsigned int this_cpu;
static __thread bool offline;

/* In a child: the CPUs up to this one stayed behind, except for one. */
static unsigned int last_before_fork;
static unsigned int survivor;

static DEFINE_SPINLOCK(hotplug_lock);
static int (*teardown_cpu)(unsigned int cpu);
static pthread_key_t exit_key;
static bool have_exit_key;
static bool unloading;

static void cpu_teardown(void *unused)
{
	int (*teardown)(unsigned int cpu) = READ_ONCE(teardown_cpu);

	if (teardown)
		teardown(this_cpu);
}

static void cpu_exit(void *unused)
{
	offline = true;
	migrate_disable();
	on_each_cpu(cpu_teardown, NULL, true);
}

static void cpus_after_fork(void)
{
	last_before_fork = atomic_read(&last_cpu);
	survivor = this_cpu;
	fork_gate_open_in_child();
}

/*
 * Handlers that are registered early run last before a fork, and the gate must
 * not close while a later one still waits for a thread that is allocating.
 */
static __attribute__((constructor(101))) void watch_forks(void)
{
	static atomic_t watching;

	if (!atomic_xchg(&watching, true))
		pthread_atfork(fork_gate_close, fork_gate_open,
			       cpus_after_fork);
}

/*
 * A plugin that holds libashlar.a can be unloaded, and threads must then not
 * call into it as they exit. libc itself forgets the fork handlers.
 */
static __attribute__((destructor(101))) void forget_exit_key(void)
{
	/* No lock: exit() may come from a signal handler. */
	WRITE_ONCE(unloading, true);
	/* Pairs with the release in cpu_come_online(). */
	if (smp_load_acquire(&have_exit_key))
		pthread_key_delete(exit_key);
}

/*
 * Destructors run in the order of their keys, for a few rounds. If a thread
 * first allocates in the last round, only a later key sees it go. So take the
 * last one that glibc stores without allocating. musl's later keys would still
 * follow ours.
 */
#ifdef __GLIBC__
#define LATE_KEY 31
#else
#define LATE_KEY 0
#endif

static bool create_exit_key(void)
{
	pthread_key_t keys[LATE_KEY + 1];
	int last = -1;

	while (last < LATE_KEY &&
	       !pthread_key_create(&keys[last + 1], cpu_exit))
		if (keys[++last] + 1 > LATE_KEY)
			break;
	if (last < 0)
		return false;
	exit_key = keys[last];
	while (last--)
		pthread_key_delete(keys[last]);
	return true;
}

/* Both libc calls may allocate, and so find this CPU online already. */
static void cpu_come_online(void)
{
	bool watched;

	this_cpu = atomic_inc_return(&last_cpu);

	spin_lock(&hotplug_lock);
	watched = !READ_ONCE(unloading);
	if (watched && !have_exit_key) {
		watched = create_exit_key();
		/* Pairs with the acquire in forget_exit_key(). */
		smp_store_release(&have_exit_key, watched);
	}
	spin_unlock(&hotplug_lock);

	if (watched)
		pthread_setspecific(exit_key, &this_cpu);
	watch_forks();
}

unsigned int raw_smp_processor_id(void)
{
	if (unlikely(!this_cpu))
		cpu_come_online();
	return this_cpu;
}

bool cpu_online(unsigned int cpu)
{
	if (cpu == this_cpu)
		return !offline;
	return cpu > last_before_fork || cpu == survivor;
}

/* The caller comes online, so forks are watched before any lock is in use. */
int cpuhp_setup_state_nocalls(enum cpuhp_state state, const char *name,
			      int (*startup)(unsigned int cpu),
			      int (*teardown)(unsigned int cpu))
{
	WRITE_ONCE(teardown_cpu, teardown);
	raw_smp_processor_id();
	return state;
}

void cpuhp_remove_state_nocalls(enum cpuhp_state state)
{
	WRITE_ONCE(teardown_cpu, NULL);
}

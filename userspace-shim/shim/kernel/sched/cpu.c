// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Treats threads as CPUs. A thread comes online in its first slow path, and
 * goes offline as it exits.
 */
#include <linux/cpu.h>
#include <linux/cpumask.h>
#include <linux/spinlock.h>
#include <pthread.h>

#include "../os/os.h"
#include "unit.h"
#include "cpu.h"
#include "fork.h"

/* Once a thread has been online, it never comes online again. */
static __thread bool was_online;

static DEFINE_SPINLOCK(hotplug_lock);
static int (*teardown_cpu)(unsigned int cpu);
static pthread_key_t exit_key;
static bool have_exit_key;
static bool unloading;
/* This counts the threads for which cpu_exit() has yet to run. */
static atomic_t nr_living;

void (*cpu_last_thread_hook)(void);

static void cpu_offline(struct percpu_unit *unit)
{
	int (*teardown)(unsigned int cpu) = READ_ONCE(teardown_cpu);

	if (!unit)
		return;
	if (teardown)
		teardown(unit->cpu);
	unit_put(unit);
}

static void cpu_exit(void *unused)
{
	struct percpu_unit *unit = this_unit(), *twin = unit->twin;

	unit_switch(NULL);
	cpu_offline(unit);
	cpu_offline(twin);
	if (!atomic_dec_return(&nr_living) && cpu_last_thread_hook)
		cpu_last_thread_hook();
}

void cpu_stay_offline(void)
{
	was_online = true;
}

bool cpu_any_thread_lives(void)
{
	return atomic_read(&nr_living);
}

/*
 * Runs in the child of a fork. The parent's other threads look idle there, and
 * lose their heaps as idle threads do. But one that held its local lock will
 * never drop it, so it is marked offline.
 */
static void cpus_after_fork(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct percpu_unit *unit = ashlar_unit_of(cpu);

		if (unit->lock.held && unit != this_unit())
			unit->online = false;
	}
	atomic_set(&nr_living, have_exit_key && this_unit());
	fork_gate_open_in_child();
}

/*
 * Registers the fork handlers early, since the first registered runs last
 * before a fork.
 */
static __attribute__((constructor(101))) void watch_forks(void)
{
	static atomic_t watching;

	if (!atomic_xchg(&watching, true))
		pthread_atfork(fork_gate_close, fork_gate_open,
			       cpus_after_fork);
}

void ashlar_watch_forks_first(void)
{
	fork_gate_closes_last();
	watch_forks();
}

/*
 * A plugin that holds libashlar.a can be unloaded, and threads must then not
 * call into it as they exit. libc itself forgets the fork handlers. This
 * priority runs just before the heap is given back, whatever the link's order.
 */
static __attribute__((destructor(102))) void forget_exit_key(void)
{
	/* This takes no lock, since exit() may come from a signal handler. */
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

/*
 * Returns whether there is an exit key, creating it if need be. Only the first
 * threads take the lock.
 */
static bool get_exit_key(void)
{
	/* Pairs with the release below. */
	bool have = smp_load_acquire(&have_exit_key);

	if (have)
		return true;
	spin_lock(&hotplug_lock);
	have = have_exit_key || create_exit_key();
	/* Pairs with the acquires above and in forget_exit_key(). */
	smp_store_release(&have_exit_key, have);
	spin_unlock(&hotplug_lock);
	return have;
}

/*
 * Brings the calling thread online. The calls to libc come last, since they may
 * allocate.
 */
static void cpu_come_online(void)
{
	struct percpu_unit *unit;

	was_online = true;
	unit = unit_get();
	if (!unit)
		return;
#ifdef CONFIG_ASHLAR_DEBUG
	unit->twin = unit_get();
	if (unit->twin)
		unit->twin->twin = unit;
#endif
	unit_switch(unit);

	if (!READ_ONCE(unloading) && get_exit_key() &&
	    !pthread_setspecific(exit_key, unit))
		atomic_inc(&nr_living);
	watch_forks();
}

unsigned int raw_smp_processor_id(void)
{
	if (unlikely(!was_online))
		cpu_come_online();
	return this_unit() ? this_unit()->cpu : 0;
}

bool cpu_online(unsigned int cpu)
{
	return cpu &&
	       READ_ONCE(((struct percpu_unit *)ashlar_unit_of(cpu))->online);
}

/*
 * The caller's os_fence_threads() pairs with the barrier in local_lock_take():
 * either the lock is seen to be held, or its next holder sees what the caller
 * stored before the fence.
 */
bool cpu_sync(unsigned int cpu)
{
	struct percpu_unit *unit = ashlar_unit_of(cpu);

	/* Pairs with the release in local_lock_drop(). */
	return !smp_load_acquire(&unit->lock.held);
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

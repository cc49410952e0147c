// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A program that fills a large block calls nobody meanwhile, and that is when
 * the OOM killer comes. Only a process that can grow so gets this thread, which
 * reads the faster the faster the process grows.
 */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <core/base/home.h>
#include <linux/atomic.h>
#include <linux/kernel.h>

#include "../format/file-open.h"
#include "../home/publish.h"
#include "../kernel/os/os.h"
#include "resident.h"
#include "watcher.h"

/* In ns. Huge pages can fill 2 MiB in the first; the second costs about 0.2%. */
#define SHORTEST_SLEEP 50000
#define LONGEST_SLEEP 20000000

/* While all that the process was given is resident, it sleeps up to this long. */
#define LONGEST_NAP 320000000

/* From the kernel's ABI, for C libraries whose headers lack them. */
#define NR_CLOSE_RANGE 436
#define CLOSE_AND_UNSHARE 2

enum {
	UNUSABLE,
	IDLE,
	STARTING,
	RUNNING,
};

static atomic_t state, alerted, napping;
static pthread_t watcher;
/* vfork() and _Fork() run no handlers, so their children see our state. */
static pid_t owner;
static pthread_key_t owner_key;
static bool have_key;

/* Long enough for half the lag at the present rate, and never twice as long. */
static long next_sleep(long slept, uint64_t growth, uint64_t longest)
{
	uint64_t sleep = slept * (uint64_t)(RESIDENT_LAG / 2) /
			 max_t(uint64_t, growth, RESIDENT_LAG / 4);

	return clamp_t(uint64_t, sleep, SHORTEST_SLEEP, longest);
}

static void *watch(void *context)
{
	/* Or the program could meet our descriptor where it expects a free one. */
	bool may_open = !syscall(NR_CLOSE_RANGE, 0, ~0U, CLOSE_AND_UNSHARE);
	struct timespec sleep = { .tv_nsec = SHORTEST_SLEEP };
	struct stats_file *file = context;
	uint64_t peak = READ_ONCE(file->memory.peak_rss), before;
	bool safe = false;
	int now;

	if (may_open)
		file_occupy_stdio();
	while ((now = atomic_read(&state)) != UNUSABLE) {
		/* A warning that came since the last look has woken nobody. */
		if (!atomic_read(&alerted))
			os_wait(&state.counter, now, &sleep);
		if (atomic_xchg(&alerted, false))
			sleep.tv_nsec = SHORTEST_SLEEP;
		if (may_open)
			safe = resident_look(file) == RISK_NONE;
		else
			resident_read_peak(file);
		before = peak;
		peak = READ_ONCE(file->memory.peak_rss);
		sleep.tv_nsec = next_sleep(sleep.tv_nsec, peak - before,
					   safe ? LONGEST_NAP : LONGEST_SLEEP);
		atomic_set(&napping, sleep.tv_nsec > LONGEST_SLEEP);
	}
	return NULL;
}

static bool change(int from, int to)
{
	return atomic_try_cmpxchg(&state, &from, to);
}

/* Signals are blocked first, or a handler that exits would wait for its own thread. */
static void start(struct stats_file *file)
{
	int saved = errno, error;
	sigset_t all, old;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	if (owner == getpid() && change(IDLE, STARTING)) {
		error = pthread_create(&watcher, NULL, watch, file);
		change(STARTING, error ? UNUSABLE : RUNNING);
		os_wake(&state.counter, INT_MAX);
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	errno = saved;
}

void watcher_warn(enum resident_risk risk)
{
	if (risk == RISK_STANDING && !atomic_read(&napping))
		return;
	if (atomic_read(&state) == RUNNING && !atomic_xchg(&alerted, true))
		os_wake(&state.counter, 1);
}

void watcher_start(struct stats_file *file)
{
	if (atomic_read(&state) == IDLE && !ashlar_threads_deferred)
		start(file);
}

/* As the last thread, it would run exit() without the program's descriptors. */
static void stop(void *unused)
{
	int cancel;

	if (owner != getpid())
		return;
	while (!change(RUNNING, UNUSABLE)) {
		if (change(IDLE, UNUSABLE) || atomic_read(&state) == UNUSABLE)
			return;
		os_wait(&state.counter, STARTING, NULL);
	}
	os_wake(&state.counter, INT_MAX);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_join(watcher, NULL);
	pthread_setcancelstate(cancel, NULL);
}

void watcher_forget(void)
{
	bool owned = have_key && !pthread_setspecific(owner_key, &state);

	owner = getpid();
	atomic_set(&state, owned ? IDLE : UNUSABLE);
}

void watcher_init(void)
{
	ashlar_hooks_start_threads = true;
	have_key = !pthread_key_create(&owner_key, stop);
	watcher_forget();
}

void watcher_exit(void)
{
	/* From a signal handler, exit() may hold a lock that a new thread needs. */
	if (!have_key || ashlar_home_reentered())
		return;
	stop(NULL);
	have_key = false;
	pthread_key_delete(owner_key);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <errno.h>
#include <linux/atomic.h>
#include <linux/preempt.h>
#include <pthread.h>
#include <signal.h>

#include "../os/os.h"
#include "timer.h"

enum {
	IDLE,
	STARTING,
	RUNNING,
	/* Running, and started again since the work last began. */
	WANTED,
};

static atomic_t state;
static atomic_t stopping;
static bool (*timer_work)(void);
static struct timespec period;

/* A helper that has ended is joined when the next starts. */
static pthread_t helper;
static bool joinable;
static __thread bool is_helper;

static bool change(int from, int to)
{
	return atomic_try_cmpxchg(&state, &from, to);
}

static void *run_helper(void *unused)
{
	is_helper = true;
	do {
		os_wait(&stopping.counter, false, &period);
		if (atomic_read(&stopping))
			break;
		change(WANTED, RUNNING);
	} while (timer_work() || !change(RUNNING, IDLE));
	return NULL;
}

/* malloc is no cancellation point, but joining is. */
static void join_helper(void)
{
	int cancel;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	if (joinable)
		pthread_join(helper, NULL);
	joinable = false;
	pthread_setcancelstate(cancel, NULL);
}

static void forget_helper(void)
{
	atomic_set(&state, IDLE);
	joinable = false;
}

void timer_init(bool (*work)(void), unsigned int seconds)
{
	timer_work = work;
	period.tv_sec = seconds;
	pthread_atfork(NULL, NULL, forget_helper);
}

void timer_start(void)
{
	int saved = errno;
	sigset_t all, old;

	if (is_helper || atomic_read(&state) == WANTED ||
	    change(RUNNING, WANTED) || atomic_read(&stopping) ||
	    !change(IDLE, STARTING))
		return;
	join_helper();
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	joinable = !pthread_create(&helper, NULL, run_helper, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	change(STARTING, joinable ? RUNNING : IDLE);
	errno = saved;
}

/* A plugin that holds libashlar.a may be unloaded, code and all. */
static __attribute__((destructor(101))) void stop_helper(void)
{
	/* From a signal handler, exit() may hold a lock that the helper wants. */
	if (!timer_work || is_helper || preempt_count())
		return;
	atomic_xchg(&stopping, true);
	os_wake(&stopping.counter, 1);
	if (atomic_xchg(&state, STARTING) != STARTING)
		join_helper();
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The background thread behind timer.h.
 *
 * libc calls malloc() and free() under locks that pthread_create() needs, so no
 * allocation can start a thread. The thread starts where no such lock is held:
 * in a constructor, and again in the child of a fork. It sleeps until there is
 * work, and ends after the program's own threads, so that a program whose main
 * thread calls pthread_exit() still ends.
 */
#include <errno.h>
#include <linux/atomic.h>
#include <linux/preempt.h>
#include <linux/smp.h>
#include <pthread.h>

#include "../os/os.h"
#include "cpu.h"
#include "timer.h"

enum timer_state {
	TIMER_IDLE,
	TIMER_RUNNING,
	/* The timer has been started since the work last began. */
	TIMER_WANTED,
};

static atomic_t timer_state;
static atomic_t stopping;
static bool (*timer_work)(void);
static struct timespec period;

static pthread_t worker;
static bool have_worker;
static __thread bool is_worker;

static void *run_worker(void *unused)
{
	is_worker = true;
	cpu_stay_offline();
	for (;;) {
		int running = TIMER_RUNNING;

		while (atomic_read(&timer_state) == TIMER_IDLE)
			os_wait(&timer_state.counter, TIMER_IDLE, NULL);
		/* A new thread has this period in which to come online. */
		os_wait(&stopping.counter, false, &period);
		atomic_xchg(&timer_state, TIMER_RUNNING);
		if (atomic_read(&stopping) || !cpu_any_thread_lives())
			return NULL;
		if (!timer_work())
			atomic_try_cmpxchg(&timer_state, &running, TIMER_IDLE);
	}
}

/* If no thread can be had, the work is simply never done. */
static void create_worker(void)
{
	int saved = errno;
	u64 signals;

	/* A signal handler that forks may have interrupted the allocator. */
	have_worker = false;
	if (preempt_count() || atomic_read(&stopping))
		return;
	raw_smp_processor_id();
	signals = os_block_signals(~0ULL);
	have_worker = !pthread_create(&worker, NULL, run_worker, NULL);
	os_set_signal_mask(signals);
	errno = saved;
}

void timer_init(bool (*work)(void), unsigned int seconds)
{
	timer_work = work;
	period.tv_sec = seconds;
	cpu_last_thread_hook = timer_start;
	create_worker();
	/*
	 * This handler is registered last, so it runs once the child's malloc
	 * is ready.
	 */
	pthread_atfork(NULL, NULL, create_worker);
}

void timer_start(void)
{
	if (!is_worker && atomic_read(&timer_state) != TIMER_WANTED &&
	    atomic_xchg(&timer_state, TIMER_WANTED) == TIMER_IDLE)
		os_wake(&timer_state.counter, 1);
}

/* A plugin that holds libashlar.a may be unloaded, code and all. */
static __attribute__((destructor(103))) void stop_worker(void)
{
	int cancel;

	/* From a signal handler, exit() may hold a lock that the thread wants. */
	if (!have_worker || is_worker || preempt_count())
		return;
	atomic_xchg(&stopping, true);
	os_wake(&stopping.counter, 1);
	atomic_xchg(&timer_state, TIMER_WANTED);
	os_wake(&timer_state.counter, 1);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	pthread_join(worker, NULL);
	pthread_setcancelstate(cancel, NULL);
}

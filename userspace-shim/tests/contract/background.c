// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ASHLAR_BACKGROUND. The "background" group needs the stand-in's fast clock. */
#include <signal.h>

#include "contract.h"
#include "stand-in.h"

#define SECOND 1000000000L

/* Rounds, so that the pages are kept for the next. */
static void burst(void)
{
	for (int i = 0; i < 3; i++)
		free_chain(chain(1000, 12 * MIB));
}

/* Sleeps until only @threads are left. The helper may sleep for ten seconds. */
static void expect_helper_to_finish(long threads)
{
	long start = stand_in.slept;

	EXPECT(nr_threads() > threads);
	while (nr_threads() > threads) {
		EXPECT_BELOW(stand_in.slept - start, 10 * SECOND + 1);
		usleep(10000);
	}
}

static void threads_after_a_burst(void)
{
	burst();
	printf("%ld\n", nr_threads());
}

static void nothing_to_return(void)
{
	chain(1000, 8 * MIB);
	for (int i = 0; i < 1000; i++)
		free(filled(16UL << i % 14, 1));
	EXPECT(nr_threads() == 1);
}

static void memory_comes_back_each_time(void)
{
	long before = resident();

	for (int i = 0; i < 2; i++) {
		burst();
		expect_helper_to_finish(1);
		EXPECT_BELOW(resident() - before, MIB);
	}
}

static void memory_comes_back_from_idle_threads(void)
{
	long before = resident();

	free_in_idle_threads(8, 16 * MIB);
	expect_helper_to_finish(1 + 8);
	EXPECT_BELOW(resident() - before, 2 * MIB);
}

static void memory_comes_back_around_survivors(void)
{
	long before = resident();

	thin_chain(chain(256, 24 * MIB), 200);
	expect_helper_to_finish(1);
	EXPECT_BELOW(resident() - before, 6 * MIB);
}

/* Had the helper taken a signal, it would have ended the process. */
static void helper_takes_no_signal(void)
{
	const int signals[] = { SIGHUP,	 SIGINT,   SIGTERM, SIGUSR1,
				SIGPIPE, SIGRTMIN, SIGRTMAX };
	sigset_t set, mask;

	sigemptyset(&set);
	pthread_sigmask(SIG_SETMASK, &set, NULL);
	burst();
	for (size_t i = 0; i < COUNT(signals); i++)
		sigaddset(&set, signals[i]);
	pthread_sigmask(SIG_BLOCK, &set, &mask);
	for (size_t i = 0; i < COUNT(signals); i++) {
		EXPECT(!sigismember(&mask, signals[i]));
		EXPECT(!kill(getpid(), signals[i]));
	}
	expect_helper_to_finish(1);
	EXPECT(!sigpending(&set));
	for (size_t i = 0; i < COUNT(signals); i++)
		EXPECT(sigismember(&set, signals[i]));
}

static void child_gets_its_own_helper(void)
{
	long before = resident();
	pid_t child;

	burst();
	/* It must not wait, as it exits, for a helper that stayed behind. */
	child = fork();
	if (!child)
		exit(0);
	reap(child);

	burst();
	child = fork();
	if (!child) {
		EXPECT(nr_threads() == 1);
		burst();
	}
	if (!child || nr_threads() > 1)
		expect_helper_to_finish(1);
	EXPECT_BELOW(resident() - before, MIB);
	if (child)
		reap(child);
}

static void process_ends_after_pthread_exit(void)
{
	burst();
	EXPECT(nr_threads() > 1);
	pthread_exit(NULL);
}

static void do_nothing(size_t number)
{
}

static void *free_a_chain(void *total)
{
	free_chain(chain(300, (size_t)total));
	return NULL;
}

/*
 * glibc frees what its surplus stacks hold under a lock that starting a thread
 * needs. A child has such stacks, memory to return, and no helper as yet.
 */
static void helper_is_not_started_under_libc_lock(void)
{
	pid_t child;

	start_idle_threads(800, do_nothing);
	burst();
	child = fork();
	if (!child) {
		pthread_join(start_thread(free_a_chain, NULL), NULL);
		burst();
		EXPECT(nr_threads() > 1);
		_exit(0);
	}
	reap(child);
}

static void threads_come_and_go(void)
{
	pthread_t threads[200];

	for (int round = 0; round < 4; round++) {
		for (size_t i = 0; i < COUNT(threads); i++)
			threads[i] = start_thread(free_a_chain,
						  (void *)(i % 50 ? 8 * KIB :
								    2 * MIB));
		for (size_t i = 0; i < COUNT(threads); i++)
			pthread_join(threads[i], NULL);
	}
}

const struct test_case background_cases[] = {
	{ "", "threads-after-a-burst", threads_after_a_burst },
	{ "background", "nothing-to-return", nothing_to_return },
	{ "background", "memory-comes-back-each-time",
	  memory_comes_back_each_time },
	{ "background", "memory-comes-back-from-idle-threads",
	  memory_comes_back_from_idle_threads },
	{ "background", "memory-comes-back-around-survivors",
	  memory_comes_back_around_survivors },
	{ "background", "helper-takes-no-signal", helper_takes_no_signal },
	{ "background", "child-gets-its-own-helper",
	  child_gets_its_own_helper },
	{ "background", "process-ends-after-pthread_exit",
	  process_ends_after_pthread_exit },
	{ "churn", "helper-is-not-started-under-libc-lock",
	  helper_is_not_started_under_libc_lock },
	{ "churn", "threads-come-and-go", threads_come_and_go },
	{}
};

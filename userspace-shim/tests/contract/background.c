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

/* The helper may sleep for ten seconds before at most @bytes are resident. */
static void expect_helper_to_leave(long bytes)
{
	long start = stand_in.slept;

	while (resident() >= bytes) {
		EXPECT_BELOW(stand_in.slept - start, 12 * SECOND + 1);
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
	usleep(20000);
	EXPECT(!stand_in.slept);
}

static void memory_comes_back_each_time(void)
{
	long before = resident();

	for (int i = 0; i < 2; i++) {
		burst();
		expect_helper_to_leave(before + MIB);
	}
}

static void memory_comes_back_from_idle_threads(void)
{
	long before = resident();

	free_in_idle_threads(8, 16 * MIB);
	expect_helper_to_leave(before + 2 * MIB);
}

static void memory_comes_back_around_survivors(void)
{
	long before = resident();

	thin_chain(chain(256, 24 * MIB), 200);
	expect_helper_to_leave(before + 6 * MIB);
}

/* Had the helper taken a signal, it would have ended the process. */
static void helper_takes_no_signal(void)
{
	const int signals[] = { SIGHUP,	 SIGINT,   SIGTERM, SIGUSR1,
				SIGPIPE, SIGRTMIN, SIGRTMAX };
	long before = resident();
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
	expect_helper_to_leave(before + MIB);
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

	/* Like a daemon, this child makes no call after the fork. */
	burst();
	child = fork();
	EXPECT(nr_threads() == 2);
	expect_helper_to_leave(before + MIB);
	if (child)
		reap(child);
}

static void process_ends_after_pthread_exit(void)
{
	EXPECT(nr_threads() == 2);
	pthread_exit(NULL);
}

static pthread_barrier_t online;

static void *outlive_main(void *main_thread)
{
	long before = resident();

	free(malloc(1));
	pthread_barrier_wait(&online);
	pthread_join((pthread_t)main_thread, NULL);
	burst();
	expect_helper_to_leave(before + MIB);
	return NULL;
}

static void helper_outlives_the_main_thread(void)
{
	pthread_barrier_init(&online, NULL, 2);
	start_thread(outlive_main, (void *)pthread_self());
	pthread_barrier_wait(&online);
	pthread_exit(NULL);
}

/* A child that could start no helper goes without, and never tries again. */
static void no_call_starts_a_thread(void)
{
	pthread_attr_t usual, impossible;
	pid_t child;

	EXPECT(!pthread_getattr_default_np(&usual));
	pthread_attr_init(&impossible);
	pthread_attr_setstacksize(&impossible, 1UL << 60);
	EXPECT(!pthread_setattr_default_np(&impossible));
	child = fork();
	if (child) {
		reap(child);
		return;
	}
	EXPECT(!pthread_setattr_default_np(&usual));
	burst();
	EXPECT(nr_threads() == 1);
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
 * needs. A child has such stacks, and memory to return.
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
	{ "background", "helper-outlives-the-main-thread",
	  helper_outlives_the_main_thread },
	{ "churn", "no-call-starts-a-thread", no_call_starts_a_thread },
	{ "churn", "helper-is-not-started-under-libc-lock",
	  helper_is_not_started_under_libc_lock },
	{ "churn", "threads-come-and-go", threads_come_and_go },
	{}
};

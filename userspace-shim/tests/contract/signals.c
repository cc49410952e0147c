// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Signal handlers that fork, allocate or exit in the middle of a call. */
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "contract.h"
#include "stand-in.h"

static struct block {
	char *start;
	size_t size;
} blocks[64];

/* Only both ends are marked, so that the time goes into the allocator. */
static void mark(struct block *block)
{
	EXPECT(block->start);
	block->start[0] = block - blocks;
	block->start[block->size - 1] = block - blocks;
}

/* Sizes are spread so widely that most calls take a slow path. */
static void step(uint64_t *seed)
{
	size_t index = next_random(seed) % COUNT(blocks);
	size_t most = 16UL << next_random(seed) % (index ? 17 : 23);
	uint32_t choice = next_random(seed) % 64;
	struct block *block = &blocks[index];

	if (block->start)
		EXPECT(block->start[0] == (char)index &&
		       block->start[block->size - 1] == (char)index);
	block->size = 1 + next_random(seed) % most;
	if (choice < 16) {
		block->start = realloc(block->start, block->size);
	} else {
		free(block->start);
		block->start = malloc(block->size);
	}
	mark(block);
	if (choice == 16)
		free_chain(chain(100, 40 * KIB));
	if (choice == 17)
		malloc_trim(0);
}

static void *churn(void *seed_value)
{
	uint64_t seed = (uintptr_t)seed_value;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (;;)
		free(malloc(16UL << next_random(&seed) % 14));
	return NULL;
}

/* What the destructors of a program's static objects do. */
static char *statics[4];

static size_t static_size(size_t index)
{
	return 100UL << 5 * index;
}

static void destroy_statics(void)
{
	for (size_t i = 0; i < COUNT(statics); i++) {
		size_t size = static_size(i);
		char *zeroes = calloc(1, size),
		     *grown = realloc(statics[i], 2 * size);

		EXPECT(zeroes && !zeroes[0] && !zeroes[size - 1]);
		EXPECT(grown && is_filled(grown, 7, 100));
		EXPECT(malloc_usable_size(grown) >= 2 * size);
		zeroes = realloc(zeroes, 3 * size);
		EXPECT(zeroes && !zeroes[0]);
		free(grown);
		free(zeroes);
	}
	free(aligned_alloc(4 * KIB, 4 * KIB));
	malloc_trim(0);
}

enum action {
	EXIT,
	/* Both processes return from the handler, and go on. */
	FORK,
	/* glibc's malloc cannot be relied on from here on. */
	EXIT_WITH_DESTRUCTORS,
	EXIT_AMONG_THREADS,
	/* The child may only do what is async-signal-safe. */
	FORK_AMONG_THREADS,
	NR_ACTIONS,
};

static enum action action;
static volatile sig_atomic_t handled;

static void act(int signal)
{
	int saved = errno;
	pid_t child;

	if (action != FORK && action != FORK_AMONG_THREADS)
		exit(0);
	child = fork();
	if (child)
		reap(child);
	else if (action == FORK_AMONG_THREADS)
		_exit(0);
	handled = true;
	errno = saved;
}

/* The stand-in interrupts at the same step each time; a timer, anywhere at all. */
static void interrupt_soon(uint64_t *seed)
{
	struct itimerval timer = { .it_value.tv_usec =
					   1 + next_random(seed) % 500 };

	signal(SIGPROF, act);
	signal(SIGALRM, act);
	if (&stand_in) {
		stand_in.interrupt_in = 1 + next_random(seed) % 2000;
		stand_in.interrupted = pthread_self();
	} else {
		EXPECT(!setitimer(ITIMER_REAL, &timer, NULL));
	}
}

static void run_interrupted(uint64_t seed)
{
	if (action >= EXIT_WITH_DESTRUCTORS) {
		for (size_t i = 0; i < COUNT(statics); i++)
			statics[i] = memset(malloc(static_size(i)), 7, 100);
		atexit(destroy_statics);
	}
	if (action >= EXIT_AMONG_THREADS)
		start_thread(churn, (void *)seed);
	interrupt_soon(&seed);
	while (!handled)
		step(&seed);
	for (int i = 0; i < 20; i++)
		step(&seed);
	exit(0);
}

/* The numbers are an action, the first seed, and how many to try. */
static void interrupted(void)
{
	action = argument(0);
	EXPECT(action < NR_ACTIONS && argument(2));
	for (size_t seed = argument(1); seed < argument(1) + argument(2);
	     seed++) {
		pid_t child;

		dprintf(STDOUT_FILENO, "seed %zu\n", seed);
		child = fork();
		if (!child)
			run_interrupted(seed);
		reap(child);
	}
}

static volatile sig_atomic_t restarts;

static void restart_children(int signal)
{
	int saved = errno;

	while (waitpid(-1, NULL, WNOHANG) > 0)
		if (restarts < 100 && ++restarts && !fork())
			_exit(0);
	errno = saved;
}

static void supervisor_forks_in_its_handler(void)
{
	free(filled(MIB, 1));
	signal(SIGCHLD, restart_children);
	for (int i = 0; i < 100 || !restarts; i++)
		if (!fork())
			_exit(0);
}

static void fork_and_reap(int signal)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	reap(child);
	handled = true;
}

/* A signal is sure to come during a fork if a fork handler sends it. */
static void signal_once(void)
{
	static volatile sig_atomic_t sent;

	if (sent)
		return;
	sent = true;
	raise(SIGUSR1);
}

/* The mask is the program's own again, on both sides. */
static void signal_arrives_during_fork(void)
{
	sigset_t mask;
	pid_t child;

	signal(SIGUSR1, fork_and_reap);
	pthread_atfork(signal_once, NULL, NULL);
	sigemptyset(&mask);
	sigaddset(&mask, SIGUSR2);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	child = fork();
	sigprocmask(SIG_SETMASK, NULL, &mask);
	EXPECT(handled && sigismember(&mask, SIGUSR2) &&
	       !sigismember(&mask, SIGUSR1));
	free(filled(MIB, 1));
	if (child)
		reap(child);
}

/* The kernel kills a real-time thread that runs for so long without sleeping. */
static void real_time_fork_does_not_spin(void)
{
	struct rlimit microseconds = { 500000, 500000 };
	struct sched_param priority = { .sched_priority = 1 };
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	EXPECT(!sched_setaffinity(0, sizeof(one), &one));
	start_thread(churn, NULL);
	if (setrlimit(RLIMIT_RTTIME, &microseconds) ||
	    pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority))
		skip("may not run in real time");
	for (int i = 0; i < 25; i++) {
		usleep(500);
		fork_and_reap(0);
	}
}

const struct test_case signal_cases[] = {
	{ "signals", "supervisor-forks-in-its-handler",
	  supervisor_forks_in_its_handler },
	{ "signals", "signal-arrives-during-fork", signal_arrives_during_fork },
	{ "", "interrupted", interrupted },
	{ "", "real-time-fork-does-not-spin", real_time_fork_does_not_spin },
	{}
};

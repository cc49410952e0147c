// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Calls at awkward moments: start-up, fork, and the end of a thread or process. */
#include <limits.h>
#include <stdatomic.h>
#include <sys/wait.h>

#include "contract.h"

static void *early_blocks[2];
static bool allocate_at_exit;

static void use_heap(void)
{
	for (size_t size = 8; size < 200 * KIB; size *= 5)
		free(realloc(filled(size, 1), size * 2));
}

/* Runs before any library's constructor. musl has no such array. */
static void before_libraries(int argc, char **argv, char **envp)
{
	if (argc > 1 && !strcmp(argv[1], "before-main"))
		early_blocks[0] = filled(100, 1);
}

static void (*const preinit)(int, char **, char **)
	__attribute__((used, section(".preinit_array"))) = before_libraries;

static __attribute__((constructor(101))) void before_constructors(void)
{
	/* Other cases need to make the first call themselves. */
	if (getenv("CONTRACT_EARLY"))
		early_blocks[1] = filled(100, 1);
}

static void before_main(void)
{
#ifdef __GLIBC__
	EXPECT(is_filled(early_blocks[0], 1, 100));
#endif
	EXPECT(is_filled(early_blocks[1], 1, 100));
	free(early_blocks[0]);
	free(early_blocks[1]);
}

static void do_nothing(void)
{
}

static void *use_heap_in_thread(void *unused)
{
	use_heap();
	return NULL;
}

/* Past its first few dozen handlers, glibc allocates with a lock held. */
static void first_call_from_pthread_atfork(void)
{
	for (int i = 0; i < 200; i++)
		EXPECT(!pthread_atfork(do_nothing, NULL, NULL));
	use_heap();
}

static void first_call_from_atexit(void)
{
	for (int i = 0; i < 200; i++)
		EXPECT(!atexit(do_nothing));
	use_heap();
}

/* Past the first 32 keys, glibc's pthread_setspecific() allocates. */
static void first_call_after_many_keys(void)
{
	pthread_key_t key;

	for (int i = 0; i < 70; i++)
		EXPECT(!pthread_key_create(&key, NULL));
	EXPECT(!pthread_setspecific(key, &key));
	pthread_join(start_thread(use_heap_in_thread, NULL), NULL);
	EXPECT(pthread_getspecific(key) == &key);
}

/* Until this has run, the exit status says failure. */
static __attribute__((destructor(101))) void after_destructors(void)
{
	if (!allocate_at_exit)
		return;
	use_heap();
	pthread_join(start_thread(use_heap_in_thread, NULL), NULL);
	_exit(0);
}

static void after_exit(void)
{
	use_heap();
	atexit(use_heap);
	allocate_at_exit = true;
	exit(1);
}

static pthread_key_t late_key;

/* Asks to be called again, for as long as libc is willing. */
static void late_destructor(void *block)
{
	use_heap();
	if (block != &late_key)
		free(block);
	pthread_setspecific(late_key, &late_key);
}

static void *leave_work_for_exit(void *kind)
{
	/* glibc frees this message after the last destructor. */
	if ((long)kind & 1)
		EXPECT(strerror(-5));
	if ((long)kind & 2)
		pthread_setspecific(late_key, &late_key);
	if ((long)kind & 4)
		pthread_setspecific(late_key, filled(300, 1));
	return NULL;
}

static void run_exiting_threads(long count)
{
	for (long i = 0; i < count; i++)
		pthread_join(start_thread(leave_work_for_exit, (void *)i),
			     NULL);
}

static void after_thread_exit(void)
{
	use_heap();
	EXPECT(!pthread_key_create(&late_key, late_destructor));
	run_exiting_threads(64);
}

/* Caches fill up in a few steps, but 64 bytes a thread would show in every round. */
static void threads_leak_nothing(void)
{
	const long threads = 2000;
	long growth = threads * 64;

	after_thread_exit();
	for (int round = 0; round < 8 && growth >= threads * 64; round++) {
		growth = -resident();
		run_exiting_threads(threads);
		growth += resident();
	}
	EXPECT_BELOW(growth, threads * 64);
}

#ifdef __GLIBC__
static void allocate_in_last_round(void *round)
{
	if ((long)round < PTHREAD_DESTRUCTOR_ITERATIONS)
		pthread_setspecific(late_key, round + 1);
	else
		free(filled(100, 1));
}

static void *start_rounds(void *first)
{
	pthread_setspecific(late_key, first);
	return NULL;
}

/* Sanitizers and profilers put off their work like this. */
static void first_call_in_last_destructor(void)
{
	long before;

	use_heap();
	EXPECT(!pthread_key_create(&late_key, allocate_in_last_round));
	before = resident();
	for (int i = 0; i < 1000; i++)
		pthread_join(start_thread(start_rounds, (void *)1), NULL);
	EXPECT_BELOW(resident() - before, MIB);
}
#endif

static atomic_bool stop;
static void *_Atomic mailbox[64];

/* Leaves blocks for others to free, and takes every lock that there is. */
static void *churn(void *seed_value)
{
	uint64_t seed = (uintptr_t)seed_value;

	while (!stop) {
		uint32_t bits = next_random(&seed);
		void *p = malloc(1 + bits % (16UL << bits % 23));

		EXPECT(p);
		free(atomic_exchange(&mailbox[bits / 32 % COUNT(mailbox)], p));
	}
	return NULL;
}

static void live_as_child(void)
{
	alarm(120);
	for (size_t i = 0; i < COUNT(mailbox); i++)
		free(mailbox[i]);
	use_heap();
	free(malloc(40 * MIB));
	malloc_trim(0);
	_exit(0);
}

static void fork_while_threads_allocate(void)
{
	pthread_t threads[2];
	int status;

	/* Handlers from before the first call and after it may both allocate. */
	pthread_atfork(use_heap, use_heap, use_heap);
	use_heap();
	pthread_atfork(use_heap, use_heap, use_heap);

	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(churn, (void *)i);
	for (size_t i = 0; i < (argument(0) ?: 30); i++) {
		pid_t child = fork();

		if (!child)
			live_as_child();
		EXPECT(waitpid(child, &status, 0) == child && !status);
	}
	stop = true;
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
}

static pthread_mutex_t program_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_program(void)
{
	pthread_mutex_lock(&program_lock);
}

static void unlock_program(void)
{
	pthread_mutex_unlock(&program_lock);
}

static void *allocate_under_lock(void *unused)
{
	lock_program();
	stop = true;
	/* Time for the fork to begin, and to wait for this lock. */
	usleep(20000);
	use_heap();
	unlock_program();
	return NULL;
}

static void fork_handler_waits_for_allocating_thread(void)
{
	int status;

	pthread_atfork(lock_program, unlock_program, unlock_program);
	start_thread(allocate_under_lock, NULL);
	while (!stop)
		usleep(100);
	if (!fork())
		live_as_child();
	EXPECT(wait(&status) > 0 && !status);
}

const struct test_case lifetime_cases[] = {
	{ "", "before-main", before_main },
	{ "lifetime", "first-call-from-pthread_atfork",
	  first_call_from_pthread_atfork },
	{ "lifetime", "first-call-from-atexit", first_call_from_atexit },
	{ "lifetime", "first-call-after-many-keys",
	  first_call_after_many_keys },
	{ "lifetime", "after-exit", after_exit },
	{ "lifetime", "after-thread-exit", after_thread_exit },
	{ "lifetime", "fork-while-threads-allocate",
	  fork_while_threads_allocate },
	{ "lifetime", "fork-handler-waits-for-allocating-thread",
	  fork_handler_waits_for_allocating_thread },
#ifdef __GLIBC__
	{ "memory", "first-call-in-last-destructor",
	  first_call_in_last_destructor },
#endif
	{ "memory", "threads-leak-nothing", threads_leak_nothing },
	{}
};

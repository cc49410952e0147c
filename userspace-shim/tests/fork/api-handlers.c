// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: api-handlers [LIBRARY]
 *
 * A fork handler that is older than Ashlar's waits for a thread that opens a
 * stream and calls the ashlar_* functions. Those come from LIBRARY, or from the
 * link, or else libc's malloc stands in. Then children must find the heap whole,
 * though other threads were busy in it all through the fork.
 */
#include <ashlar/alloc.h>
#include <ashlar/counters.h>
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "early-library.h"

#pragma weak ashlar_alloc
#pragma weak ashlar_free
#pragma weak ashlar_counter
#pragma weak ashlar_counters_open

#define BUSY_THREADS 3
#define FORKS 20

static __typeof__(ashlar_alloc) *take = ashlar_alloc;
static __typeof__(ashlar_free) *give = ashlar_free;
static struct ashlar_counters *counters;
static sem_t locked;

static void announce(void)
{
	sem_post(&locked);
}

static void allocate(void)
{
	if (counters && !ashlar_counter(counters, "calls"))
		abort();
	for (size_t size = 16; size <= 8 << 20; size *= 2) {
		if (take)
			give(take(size, ASHLAR_GFP));
		else
			free(malloc(size));
	}
}

static void open_and_allocate(void)
{
	/* By now Ashlar's handler has run. */
	fclose(fopen("/dev/null", "w"));
	allocate();
}

static void *use_library(void *unused)
{
	hold_lock_into_fork(announce, open_and_allocate);
	return NULL;
}

static void *stay_busy(void *unused)
{
	for (;;)
		allocate();
	return NULL;
}

static void fork_and_allocate(void)
{
	int status;

	if (!fork()) {
		alarm(100);
		allocate();
		_exit(0);
	}
	if (wait(&status) < 0 || status)
		exit(1);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1) {
		void *library = dlopen(argv[1], RTLD_NOW);

		if (!library)
			return 2;
		take = dlsym(library, "ashlar_alloc");
		give = dlsym(library, "ashlar_free");
	}
	if (ashlar_counters_open)
		counters = ashlar_counters_open("api.counters", 1);
	sem_init(&locked, 0, 0);
	if (pthread_create(&thread, NULL, use_library, NULL))
		return 2;
	sem_wait(&locked);
	fork_and_allocate();

	for (int i = 0; i < BUSY_THREADS; i++)
		if (pthread_create(&thread, NULL, stay_busy, NULL))
			return 2;
	for (int i = 0; i < FORKS; i++)
		fork_and_allocate();
	return 0;
}

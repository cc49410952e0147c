// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A thread allocates under the lock that a library's fork handler waits for. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "early-library.h"

static sem_t locked;

static void announce(void)
{
	sem_post(&locked);
}

static void allocate(void)
{
	for (size_t size = 16; size <= 64 << 20; size *= 4)
		free(malloc(size));
}

static void *use_library(void *unused)
{
	hold_lock_into_fork(announce, allocate);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	int status;

	sem_init(&locked, 0, 0);
	if (pthread_create(&thread, NULL, use_library, NULL))
		return 1;
	sem_wait(&locked);
	if (!fork()) {
		allocate();
		_exit(0);
	}
	return wait(&status) < 0 || status || pthread_join(thread, NULL);
}

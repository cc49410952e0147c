// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Calls the malloc family in a thread that has a cancellation pending. */
#include <assert.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool finished;
static pid_t child;

static void allocate(void)
{
	for (size_t size = 1; size <= 64 << 20; size *= 4) {
		free(realloc(calloc(1, size), 2 * size));
		free(aligned_alloc(4096, size));
	}
	malloc_trim(0);
}

static void *thread(void *unused)
{
	pthread_cancel(pthread_self());
	allocate();
	mallinfo2();
	malloc_stats();
	child = fork();
	if (!child) {
		/* With ASHLAR_STATS, this opens a file. */
		allocate();
		_exit(7);
	}
	finished = true;
	pthread_testcancel();
	return NULL;
}

int main(void)
{
	void *result;
	pthread_t id;
	int status;

	assert(!pthread_create(&id, NULL, thread, NULL));
	assert(!pthread_join(id, &result));
	assert(finished && result == PTHREAD_CANCELED);
	assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
	return 0;
}

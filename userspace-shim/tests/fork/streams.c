// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Forks while another thread allocates inside fflush(NULL), which holds the
 * lock that glibc's fork() takes after the handlers. That thread also stops the
 * forking one with a signal, as a garbage collector does. A hang ends in SIGALRM.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t flushing, stopped;
static pthread_t forker;

static void answer(int signal)
{
	sem_post(&stopped);
}

static ssize_t allocate_slowly(void *cookie, const char *bytes, size_t size)
{
	sem_post(&flushing);
	usleep(100000);
	pthread_kill(forker, SIGUSR1);
	sem_wait(&stopped);
	free(malloc(1 << 20));
	return size;
}

static void *flush_all(void *unused)
{
	cookie_io_functions_t io = { .write = allocate_slowly };

	fputc('x', fopencookie(NULL, "w", io));
	fflush(NULL);
	return NULL;
}

int main(void)
{
	pthread_t thread;
	int status = 1;

	alarm(20);
	sem_init(&flushing, 0, 0);
	sem_init(&stopped, 0, 0);
	signal(SIGUSR1, answer);
	forker = pthread_self();
	pthread_create(&thread, NULL, flush_all, NULL);
	while (sem_wait(&flushing))
		;
	if (!fork()) {
		alarm(20);
		forker = pthread_self();
		pthread_create(&thread, NULL, flush_all, NULL);
		_exit(pthread_join(thread, NULL));
	}
	wait(&status);
	pthread_join(thread, NULL);
	return status != 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A library that guards its lock across fork(), from as early as it can. */
#include <pthread.h>
#include <semaphore.h>

#include "early-library.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t forking;

static void before_fork(void)
{
	sem_post(&forking);
	pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&lock);
}

static __attribute__((constructor(101))) void register_handlers(void)
{
	sem_init(&forking, 0, 0);
	pthread_atfork(before_fork, after_fork, after_fork);
}

void hold_lock_into_fork(void (*first)(void), void (*then)(void))
{
	pthread_mutex_lock(&lock);
	first();
	sem_wait(&forking);
	then();
	pthread_mutex_unlock(&lock);
}

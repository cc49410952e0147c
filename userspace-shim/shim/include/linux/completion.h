/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* For the suites, where only a thread's exit is waited for. */
#ifndef ASHLAR_SHIM_LINUX_COMPLETION_H
#define ASHLAR_SHIM_LINUX_COMPLETION_H

#include <pthread.h>
#include <semaphore.h>

struct completion {
	sem_t done;
	pthread_t thread;
};

void init_completion(struct completion *completion);

/* Also waits until the thread is offline. */
void wait_for_completion(struct completion *completion);

#endif /* ASHLAR_SHIM_LINUX_COMPLETION_H */

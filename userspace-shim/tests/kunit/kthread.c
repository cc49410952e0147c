// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Kernel threads for the suites. */
#include <errno.h>
#include <linux/kthread.h>
#include <linux/preempt.h>
#include <stdlib.h>

struct task_struct {
	int (*fn)(void *data);
	void *data;
};

struct task_struct *kthread_create(int (*fn)(void *data), void *data,
				   const char *name)
{
	struct task_struct *task = malloc(sizeof(*task));

	if (!task)
		return (void *)-ENOMEM;
	*task = (struct task_struct){ fn, data };
	return task;
}

static void *run_task(void *arg)
{
	struct task_struct task = *(struct task_struct *)arg;

	free(arg);
	migrate_disable();
	task.fn(task.data);
	return NULL;
}

void wake_up_process(struct task_struct *task)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run_task, task))
		abort();
}

void kthread_complete_and_exit(struct completion *completion, long code)
{
	completion->thread = pthread_self();
	sem_post(&completion->done);
	pthread_exit(NULL);
}

void init_completion(struct completion *completion)
{
	sem_init(&completion->done, 0, 0);
}

void wait_for_completion(struct completion *completion)
{
	while (sem_wait(&completion->done))
		;
	pthread_join(completion->thread, NULL);
}

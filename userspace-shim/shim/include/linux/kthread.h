/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* For the suites. Each thread is a CPU already, so binding does nothing. */
#ifndef ASHLAR_SHIM_LINUX_KTHREAD_H
#define ASHLAR_SHIM_LINUX_KTHREAD_H

#include <linux/compiler.h>
#include <linux/completion.h>

struct task_struct;

struct task_struct *kthread_create(int (*fn)(void *data), void *data,
				   const char *name);
#define kthread_bind(task, cpu) ((void)0)
void wake_up_process(struct task_struct *task);
__noreturn void kthread_complete_and_exit(struct completion *completion,
					  long code);

#endif /* ASHLAR_SHIM_LINUX_KTHREAD_H */

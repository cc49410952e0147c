/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Any context may sleep here, so work runs at once, in its caller. */
#ifndef ASHLAR_SHIM_LINUX_WORKQUEUE_H
#define ASHLAR_SHIM_LINUX_WORKQUEUE_H

#include <linux/kernel.h>

struct work_struct {
	void (*func)(struct work_struct *work);
};

#define DECLARE_WORK(name, function) struct work_struct name = { function }

static inline void schedule_work(struct work_struct *work)
{
	work->func(work);
}

static inline void flush_work(struct work_struct *work)
{
	might_sleep();
}

#endif /* ASHLAR_SHIM_LINUX_WORKQUEUE_H */

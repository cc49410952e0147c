/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A thread is a CPU that nothing preempts, so there is nothing to exclude. */
#ifndef ASHLAR_SHIM_LINUX_LOCAL_LOCK_H
#define ASHLAR_SHIM_LINUX_LOCAL_LOCK_H

#include <linux/lockdep.h>
#include <linux/percpu.h>

typedef struct {
} local_lock_t;

#define INIT_LOCAL_LOCK(lock) \
	{                     \
	}
#define local_lock_irqsave(lock, flags) \
	(ashlar_may_migrate(), ashlar_lock_acquire("a local lock"), (flags) = 0)
#define local_unlock_irqrestore(lock, flags) \
	((void)(flags), ashlar_lock_release("a local lock"))

#endif /* ASHLAR_SHIM_LINUX_LOCAL_LOCK_H */

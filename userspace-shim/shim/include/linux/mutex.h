/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A spinlock sleeps here too, but only a mutex is held across system calls. */
#ifndef ASHLAR_SHIM_LINUX_MUTEX_H
#define ASHLAR_SHIM_LINUX_MUTEX_H

#include <linux/spinlock.h>

struct mutex {
	spinlock_t lock;
};

#define DEFINE_MUTEX(name) struct mutex name = { __SPIN_LOCK_UNLOCKED(name) }

void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

#endif /* ASHLAR_SHIM_LINUX_MUTEX_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_SPINLOCK_H
#define ASHLAR_SHIM_LINUX_SPINLOCK_H

#include <linux/atomic.h>

typedef struct {
	atomic_t state;
} spinlock_t;

#define DEFINE_SPINLOCK(name) spinlock_t name

static inline void spin_lock_init(spinlock_t *lock)
{
	atomic_set(&lock->state, 0);
}

void spin_lock(spinlock_t *lock);
void spin_unlock(spinlock_t *lock);

/* Signals are not interrupts: they stay enabled. */
#define spin_lock_irqsave(lock, flags) ((flags) = 0, spin_lock(lock))
#define spin_unlock_irqrestore(lock, flags) ((void)(flags), spin_unlock(lock))

#endif /* ASHLAR_SHIM_LINUX_SPINLOCK_H */

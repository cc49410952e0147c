/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Spinlocks, which kernel/sched/spinlock.c implements. */
#ifndef ASHLAR_SHIM_LINUX_SPINLOCK_H
#define ASHLAR_SHIM_LINUX_SPINLOCK_H

#include <linux/atomic.h>

typedef struct {
	atomic_t state;
	/*
	 * This counts how often signal handlers of its holder have taken it
	 * again.
	 */
	unsigned int nested;
#ifdef CONFIG_ASHLAR_DEBUG
	const char *name;
#endif
} spinlock_t;

#ifdef CONFIG_ASHLAR_DEBUG
#define __SPIN_LOCK_UNLOCKED(lock) { .name = #lock }
#else
#define __SPIN_LOCK_UNLOCKED(lock) { .state = { 0 } }
#endif

#define DEFINE_SPINLOCK(name) spinlock_t name = __SPIN_LOCK_UNLOCKED(name)
#define spin_lock_init(lock) (*(lock) = (spinlock_t)__SPIN_LOCK_UNLOCKED(lock))

void spin_lock(spinlock_t *lock);
void spin_unlock(spinlock_t *lock);

/* Signals are not interrupts: they stay enabled. */
#define spin_lock_irqsave(lock, flags) ((flags) = 0, spin_lock(lock))
#define spin_unlock_irqrestore(lock, flags) ((void)(flags), spin_unlock(lock))

#endif /* ASHLAR_SHIM_LINUX_SPINLOCK_H */

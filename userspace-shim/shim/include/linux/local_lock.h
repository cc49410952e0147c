/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Nothing preempts a thread on its own CPU, so there is nothing to exclude. The
 * lock only shows that it is held, for cpu_sync() to see.
 */
#ifndef ASHLAR_SHIM_LINUX_LOCAL_LOCK_H
#define ASHLAR_SHIM_LINUX_LOCAL_LOCK_H

#include <linux/atomic.h>
#include <linux/lockdep.h>
#include <linux/percpu.h>

typedef struct {
	/* A word: on AMD Zen, storing a byte makes malloc and free 7% slower. */
	unsigned int held;
} local_lock_t;

#define INIT_LOCAL_LOCK(lock) { .held = false }

/* Returns the lock, which is first in its unit. */
static __always_inline unsigned long local_lock_take(void)
{
	local_lock_t *lock;

	ashlar_may_migrate();
	ashlar_lock_acquire("a local lock");
	lock = ashlar_this_unit;
	WRITE_ONCE(lock->held, true);
	/* Pairs with the fence in cpu_sync(), which makes it a full one. */
	barrier();
	return (unsigned long)lock;
}

static __always_inline void local_lock_drop(unsigned long flags)
{
	/* Pairs with the acquire in cpu_sync(). */
	smp_store_release(&((local_lock_t *)flags)->held, false);
	ashlar_lock_release("a local lock");
}

#define local_lock_irqsave(lock, flags) ((flags) = local_lock_take())
#define local_unlock_irqrestore(lock, flags) local_lock_drop(flags)

/* See core/cpu/local_lock.h. A plain load folds into the addition that follows. */
#ifndef CONFIG_KCSAN
#define this_cpu_read_locked(variable, flags) \
	(*(typeof(variable) *)((flags) + percpu_offset(&(variable))))
#endif

#endif /* ASHLAR_SHIM_LINUX_LOCAL_LOCK_H */

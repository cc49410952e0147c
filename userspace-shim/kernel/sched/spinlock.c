// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A holder can be preempted here, so waiters spin briefly and then sleep. */
#include <linux/lockdep.h>
#include <linux/spinlock.h>

#include "fork.h"
#include "../os/os.h"

/* A few microseconds: longer than any hold that makes no system call. */
#define MAX_SPINS 100

enum {
	UNLOCKED,
	LOCKED,
	CONTENDED
};

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("isb");
#endif
}

static bool try_lock(spinlock_t *lock)
{
	int unlocked = UNLOCKED;

	return atomic_try_cmpxchg(&lock->state, &unlocked, LOCKED);
}

static noinline void lock_contended(spinlock_t *lock)
{
	for (int spins = 0; spins < MAX_SPINS; spins++) {
		cpu_relax();
		if (atomic_read(&lock->state) == UNLOCKED && try_lock(lock))
			return;
	}
	while (atomic_xchg(&lock->state, CONTENDED) != UNLOCKED)
		os_wait(&lock->state.counter, CONTENDED);
}

void spin_lock(spinlock_t *lock)
{
	ashlar_lock_acquire(lock->name);
	fork_gate_enter();
	if (unlikely(!try_lock(lock)))
		lock_contended(lock);
}

void spin_unlock(spinlock_t *lock)
{
	ashlar_lock_release(lock->name);
	if (unlikely(atomic_xchg(&lock->state, UNLOCKED) == CONTENDED))
		os_wake(&lock->state.counter, 1);
	fork_gate_leave();
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Spinlocks and mutexes. A holder can be preempted in user space, so waiters
 * spin briefly and then sleep.
 */
#include <linux/lockdep.h>
#include <linux/mutex.h>
#include <linux/preempt.h>
#include <tuning.h>

#include "fork.h"
#include "../os/os.h"

/*
 * A lock's state is 0 if it is free, or else the holder's number and perhaps
 * this bit.
 */
#define CONTENDED 1

static atomic_t last_holder;
static __thread int me;

static inline void cpu_relax(void)
{
#if defined(__x86_64__)
	__builtin_ia32_pause();
#elif defined(__aarch64__)
	__asm__ volatile("isb");
#endif
}

static bool try_lock(spinlock_t *lock, int state)
{
	int unlocked = 0;

	return atomic_try_cmpxchg(&lock->state, &unlocked, state);
}

static noinline void lock_contended(spinlock_t *lock)
{
	/* A signal handler must not wait for the thread that it runs on. */
	if ((atomic_read(&lock->state) & ~CONTENDED) == me) {
		lock->nested++;
		return;
	}
	for (int spins = 0; spins < MAX_SPINS; spins++) {
		cpu_relax();
		if (!atomic_read(&lock->state) && try_lock(lock, me))
			return;
	}
	while (!try_lock(lock, me | CONTENDED)) {
		int state = atomic_read(&lock->state);

		if (state &&
		    atomic_try_cmpxchg(&lock->state, &state, state | CONTENDED))
			os_wait(&lock->state.counter, state | CONTENDED, NULL);
	}
}

void spin_lock(spinlock_t *lock)
{
	ashlar_lock_acquire(lock->name);
	preempt_disable();
	fork_gate_enter();
	while (unlikely(!me))
		me = atomic_add_return(2, &last_holder);
	if (unlikely(!try_lock(lock, me)))
		lock_contended(lock);
}

void spin_unlock(spinlock_t *lock)
{
	ashlar_lock_release(lock->name);
	if (unlikely(lock->nested))
		lock->nested--;
	else if (unlikely(atomic_xchg(&lock->state, 0) & CONTENDED))
		os_wake(&lock->state.counter, 1);
	fork_gate_leave();
	preempt_enable();
}

void mutex_lock(struct mutex *mutex)
{
	spin_lock(&mutex->lock);
}

void mutex_unlock(struct mutex *mutex)
{
	spin_unlock(&mutex->lock);
}

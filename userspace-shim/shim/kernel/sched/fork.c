// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The fork gate. Each thread passes it to take its outermost spinlock, and
 * fork() closes it and waits for those inside. The child thus finds every lock
 * free and what it guards whole, and nobody has to list the locks or know their
 * order.
 *
 * After the handlers, glibc's fork() takes the recursive lock of its list of
 * streams, and holds it while the process is copied. The gate uses that lock in
 * one of two ways:
 *
 * - Where Ashlar is the process's malloc, its handler runs last. That takes the
 *   lock before it closes the gate, since a holder may allocate. Other threads
 *   then wait at the gate, while the forking thread passes.
 * - Elsewhere, a later handler may wait for any thread, so no thread may be held
 *   up. One that finds the gate closed goes round it by taking the lock, which
 *   keeps the process from being copied until it has left.
 *
 * musl has no such lock to offer, so its threads always wait at the gate.
 */
#include <limits.h>
#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/preempt.h>
#include <tuning.h>

#include "fork.h"
#include "../os/os.h"

static struct lane {
	atomic_t inside;
} ____cacheline_aligned lanes[NR_LANES];

static atomic_t next_lane;
/* This counts the forks that keep the gate closed. */
static atomic_t closed;

const struct fork_ops *fork_ops;

__thread unsigned int ashlar_preempt_count;

static __thread struct lane *my_lane;
static __thread unsigned int depth;
static __thread bool went_round;

/* These last from the start of a fork to its end. A signal handler may nest. */
static __thread unsigned int nested_forks;
static __thread u64 saved_signals;
static __thread const struct fork_ops *ops;

#ifdef __GLIBC__
static bool threads_wait;

void streams_lock(void) __asm__("_IO_list_lock");
void streams_unlock(void) __asm__("_IO_list_unlock");
void streams_reset_lock(void) __asm__("_IO_list_resetlock");
#else
static bool threads_wait = true;

#define streams_lock() ((void)0)
#define streams_unlock() ((void)0)
#define streams_reset_lock() ((void)0)
#endif

void fork_gate_closes_last(void)
{
	if (!threads_wait)
		threads_wait = true;
}

static void wait_while_closed(void)
{
	for (int forks; (forks = atomic_read(&closed));)
		os_wait(&closed.counter, forks, NULL);
}

static void leave_lane(void)
{
	/* Ordered before the load; pairs with close_and_drain(). */
	if (!atomic_dec_return(&my_lane->inside) &&
	    unlikely(__atomic_load_n(&closed.counter, __ATOMIC_SEQ_CST)))
		os_wake(&my_lane->inside.counter, INT_MAX);
}

/* Passes the gate, unless this thread is inside already. */
void fork_gate_enter(void)
{
	if (depth++)
		return;
	if (unlikely(!my_lane))
		my_lane =
			&lanes[atomic_inc_return(&next_lane) & (NR_LANES - 1)];

	for (;;) {
		/* Ordered before the load; pairs with close_and_drain(). */
		atomic_inc_return(&my_lane->inside);
		if (likely(!__atomic_load_n(&closed.counter, __ATOMIC_SEQ_CST)))
			return;
		leave_lane();
		if (!threads_wait)
			break;
		wait_while_closed();
	}
	streams_lock();
	went_round = true;
}

void fork_gate_leave(void)
{
	if (--depth)
		return;
	if (likely(!went_round)) {
		leave_lane();
		return;
	}
	went_round = false;
	streams_unlock();
}

/*
 * Tells whether this fork comes from a signal handler that has interrupted the
 * allocator or another fork. Such a fork cannot wait, since others may be
 * waiting for its thread.
 */
static bool fork_is_nested(void)
{
	return nested_forks > 1 || preempt_count();
}

/*
 * Closes the gate and waits until it is empty. It sleeps, since the threads
 * inside may have a lower priority.
 */
static void close_and_drain(void)
{
	atomic_inc_return(&closed);
	for (struct lane *lane = lanes; lane < lanes + NR_LANES; lane++)
		for (int count; (count = atomic_add_return(0, &lane->inside));)
			os_wait(&lane->inside.counter, count, NULL);
}

static void hold_off_others(void)
{
	streams_lock();
	depth++;
}

static void admit_others(void)
{
	depth--;
	streams_unlock();
}

/*
 * Runs before a fork. Signals stay unblocked if they can, since a garbage
 * collector stops threads with them.
 */
void fork_gate_close(void)
{
	ops = READ_ONCE(fork_ops);
	if (ops) {
		saved_signals = os_block_signals(~0ULL);
		ops->begin();
	}
	nested_forks++;
	if (fork_is_nested())
		return;

	hold_off_others();
	close_and_drain();
	if (ops)
		ops->quiet();
	if (!threads_wait)
		admit_others();
}

static void reopen(void)
{
	int forks = atomic_read(&closed);

	/* In the child of a nested fork, the gate is open already. */
	while (forks && !atomic_try_cmpxchg(&closed, &forks, forks - 1))
		;
	os_wake(&closed.counter, INT_MAX);
}

void fork_gate_open(void)
{
	if (!fork_is_nested()) {
		reopen();
		if (threads_wait)
			admit_others();
	}
	nested_forks--;
	if (ops) {
		ops->end();
		os_set_signal_mask(saved_signals);
	}
}

/*
 * Runs in the child. The lanes are reset, since a thread that was turning back
 * from the gate is still counted in its lane.
 */
void fork_gate_open_in_child(void)
{
	for (struct lane *lane = lanes; lane < lanes + NR_LANES; lane++)
		if (!preempt_count() || lane != my_lane)
			atomic_set(&lane->inside, 0);
	atomic_set(&closed, 0);
	if (!fork_is_nested() && threads_wait) {
		depth--;
		streams_reset_lock();
	}
	nested_forks--;
	if (ops) {
		ops->end_in_child();
		os_set_signal_mask(saved_signals);
	}
}

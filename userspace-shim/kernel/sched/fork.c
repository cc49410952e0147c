// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The fork gate. Each thread passes it to take its outermost spinlock, and
 * fork() closes it and waits for those inside. The child thus finds every lock
 * free and what it guards whole, and nobody has to list the locks or know their
 * order. The forking thread itself passes, so other fork handlers may allocate.
 */
#include <limits.h>
#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/preempt.h>

#include "fork.h"
#include "../os/os.h"

/* Several counts, so that threads with no lock in common share no line. */
#define NR_LANES 8

static struct lane {
	atomic_t inside;
} ____cacheline_aligned lanes[NR_LANES];

static atomic_t next_lane;
static atomic_t closed;

const struct fork_ops *fork_ops;

__thread unsigned int ashlar_preempt_count;

static __thread struct lane *my_lane;
static __thread unsigned int depth;

/* From the start of a fork to its end. */
static __thread u64 saved_signals;
static __thread bool interrupted;
static __thread const struct fork_ops *ops;

/*
 * glibc's fork() takes the lock of its list of streams after the handlers, and
 * a holder of that lock may allocate. It is recursive, so take it first.
 */
#ifdef __GLIBC__
void streams_lock(void) __asm__("_IO_list_lock");
void streams_unlock(void) __asm__("_IO_list_unlock");
void streams_reset_lock(void) __asm__("_IO_list_resetlock");
#else
#define streams_lock() ((void)0)
#define streams_unlock() ((void)0)
#define streams_reset_lock() ((void)0)
#endif

static void wait_while_closed(void)
{
	while (atomic_read(&closed))
		os_wait(&closed.counter, 1, NULL);
}

static void leave_lane(void)
{
	/* Ordered before the load; pairs with fork_gate_close(). */
	if (!atomic_dec_return(&my_lane->inside) &&
	    unlikely(__atomic_load_n(&closed.counter, __ATOMIC_SEQ_CST)))
		os_wake(&my_lane->inside.counter, 1);
}

void fork_gate_enter(void)
{
	if (depth++)
		return;
	if (unlikely(!my_lane))
		my_lane =
			&lanes[atomic_inc_return(&next_lane) & (NR_LANES - 1)];

	for (;;) {
		/* Ordered before the load; pairs with fork_gate_close(). */
		atomic_inc_return(&my_lane->inside);
		if (likely(!__atomic_load_n(&closed.counter, __ATOMIC_SEQ_CST)))
			return;
		leave_lane();
		wait_while_closed();
	}
}

void fork_gate_leave(void)
{
	if (!--depth)
		leave_lane();
}

void fork_gate_close(void)
{
	/* Or a handler that forks would find the gate closed by its own thread. */
	saved_signals = os_block_signals(~0ULL);
	ops = READ_ONCE(fork_ops);
	if (ops)
		ops->begin();
	/* This is such a handler, and others may be waiting for its thread. */
	interrupted = preempt_count();
	if (interrupted)
		return;

	streams_lock();
	while (atomic_xchg(&closed, 1))
		wait_while_closed();
	/* Asleep, since those inside may have a lower priority. */
	for (struct lane *lane = lanes; lane < lanes + NR_LANES; lane++)
		for (int count; (count = atomic_add_return(0, &lane->inside));)
			os_wait(&lane->inside.counter, count, NULL);
	depth++;
	if (ops)
		ops->quiet();
}

void fork_gate_open(void)
{
	if (!interrupted) {
		depth--;
		atomic_xchg(&closed, 0);
		os_wake(&closed.counter, INT_MAX);
		streams_unlock();
	}
	if (ops)
		ops->end();
	os_set_signal_mask(saved_signals);
}

/* A thread that was turning back from the gate is still counted. */
void fork_gate_open_in_child(void)
{
	for (struct lane *lane = lanes; lane < lanes + NR_LANES; lane++)
		if (!interrupted || lane != my_lane)
			atomic_set(&lane->inside, 0);
	atomic_set(&closed, 0);
	if (!interrupted) {
		depth--;
		streams_reset_lock();
	}
	if (ops)
		ops->end_in_child();
	os_set_signal_mask(saved_signals);
}

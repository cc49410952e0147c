/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Keeps fork() from happening while any thread holds a spinlock. */
#ifndef ASHLAR_KERNEL_SCHED_FORK_H
#define ASHLAR_KERNEL_SCHED_FORK_H

/* These two surround each hold of a spinlock. */
void fork_gate_enter(void);
void fork_gate_leave(void);

/* These three are the handlers for pthread_atfork(). */
void fork_gate_close(void);
void fork_gate_open(void);
void fork_gate_open_in_child(void);

/* Says that no handler was registered before these, so that none runs later. */
void fork_gate_closes_last(void);

/*
 * These hooks are for state that a child must copy while no lock is held. They
 * run with signals blocked.
 */
struct fork_ops {
	void (*begin)(void);
	/*
	 * This runs once the gate is empty, but not if a signal handler has
	 * interrupted the allocator to fork.
	 */
	void (*quiet)(void);
	void (*end)(void);
	void (*end_in_child)(void);
};

extern const struct fork_ops *fork_ops;

#endif /* ASHLAR_KERNEL_SCHED_FORK_H */

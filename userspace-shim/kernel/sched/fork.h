/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Keeps fork() from happening while any thread holds a spinlock. */
#ifndef ASHLAR_KERNEL_SCHED_FORK_H
#define ASHLAR_KERNEL_SCHED_FORK_H

void fork_gate_enter(void);
void fork_gate_leave(void);

/* pthread_atfork() handlers. */
void fork_gate_close(void);
void fork_gate_open(void);
void fork_gate_open_in_child(void);

#endif /* ASHLAR_KERNEL_SCHED_FORK_H */

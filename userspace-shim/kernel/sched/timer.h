/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * One periodic work item, on a helper thread that exists only while the work
 * asks to be run again. The thread has all signals blocked.
 */
#ifndef ASHLAR_KERNEL_TIMER_H
#define ASHLAR_KERNEL_TIMER_H

#include <linux/types.h>

void timer_init(bool (*work)(void), unsigned int seconds);

/* Runs the work every period from now, until it returns false. May allocate. */
void timer_start(void);

#endif /* ASHLAR_KERNEL_TIMER_H */

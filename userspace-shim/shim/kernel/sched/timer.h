/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Runs one periodic work item, on a background thread that has all signals
 * blocked.
 */
#ifndef ASHLAR_KERNEL_TIMER_H
#define ASHLAR_KERNEL_TIMER_H

#include <linux/types.h>

/* Creates the thread, and so must be called from a constructor. */
void timer_init(bool (*work)(void), unsigned int seconds);

/* Runs the work every period from now, until it returns false. Never blocks. */
void timer_start(void);

#endif /* ASHLAR_KERNEL_TIMER_H */

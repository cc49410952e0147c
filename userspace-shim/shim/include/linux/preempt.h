/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Counts the slow paths and spinlocks that a thread is in, so that a signal
 * handler can tell.
 */
#ifndef ASHLAR_SHIM_LINUX_PREEMPT_H
#define ASHLAR_SHIM_LINUX_PREEMPT_H

#include <linux/compiler.h>

#define in_nmi() 0

/* Only a signal handler can find this count raised as it enters the allocator. */
extern __thread unsigned int ashlar_preempt_count;

#define preempt_count() READ_ONCE(ashlar_preempt_count)

static __always_inline void preempt_disable(void)
{
	WRITE_ONCE(ashlar_preempt_count, preempt_count() + 1);
	barrier();
}

static __always_inline void preempt_enable(void)
{
	barrier();
	WRITE_ONCE(ashlar_preempt_count, preempt_count() - 1);
}

/* This pins a thread for good, since nothing here needs migrate_enable(). */
#ifdef CONFIG_ASHLAR_DEBUG
void migrate_disable(void);
#else
#define migrate_disable() ((void)0)
#endif

#endif /* ASHLAR_SHIM_LINUX_PREEMPT_H */

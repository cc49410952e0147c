/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fast paths' forms of the local lock. These defaults use the kernel's API and
 * are always right. A home may define cheaper forms ahead of this file.
 */
#ifndef ASHLAR_CORE_LOCAL_LOCK_H
#define ASHLAR_CORE_LOCAL_LOCK_H

#include <linux/local_lock.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

/*
 * A call is plain if it is not in an NMI and has nothing to wipe. A home may
 * count fewer calls as plain, if those can then take the lock more cheaply.
 */
#ifndef local_lock_plain
#define alloc_is_plain() (!in_nmi() && !want_init_on_alloc(0))
#define free_is_plain() (!in_nmi() && !want_init_on_free())
#define local_lock_plain local_lock_irqsave
#define local_unlock_plain local_unlock_irqrestore
#endif

/* Reads a per-CPU variable under the local lock, which gave @flags. */
#ifndef this_cpu_read_locked
#define this_cpu_read_locked(variable, flags) \
	((void)(flags), this_cpu_read(variable))
#endif

#endif /* ASHLAR_CORE_LOCAL_LOCK_H */

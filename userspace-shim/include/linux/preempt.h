/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_PREEMPT_H
#define ASHLAR_SHIM_LINUX_PREEMPT_H

#define in_nmi() 0

/* For good: nothing here needs migrate_enable(). */
#ifdef CONFIG_ASHLAR_DEBUG
void migrate_disable(void);
#else
#define migrate_disable() ((void)0)
#endif

#endif /* ASHLAR_SHIM_LINUX_PREEMPT_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tells which CPU the caller is on, and runs a function on all of them. */
#ifndef ASHLAR_SHIM_LINUX_SMP_H
#define ASHLAR_SHIM_LINUX_SMP_H

#include <linux/types.h>

/* The first call in a thread brings it online, and may allocate. */
unsigned int raw_smp_processor_id(void);

/* Only the heap check uses this. It runs on the caller alone. */
#ifdef CONFIG_ASHLAR_DEBUG
void on_each_cpu(void (*func)(void *info), void *info, int wait);
#else
static inline void on_each_cpu(void (*func)(void *info), void *info, int wait)
{
	func(info);
}
#endif

#endif /* ASHLAR_SHIM_LINUX_SMP_H */

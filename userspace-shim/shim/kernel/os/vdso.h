/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The kernel's clocks, read without libc. */
#ifndef ASHLAR_KERNEL_OS_VDSO_H
#define ASHLAR_KERNEL_OS_VDSO_H

#include <time.h>

/* Returns the vDSO's address, or 0 if there is none. */
unsigned long os_vdso(void);

/* Returns 0 on success, and never changes errno. */
int vdso_clock_gettime(clockid_t clock, struct timespec *now);

#endif /* ASHLAR_KERNEL_OS_VDSO_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The kernel's rules for locks, which a debug build enforces. Inline code
 * calls these, and only ashlar_* is visible across a static library.
 */
#ifndef ASHLAR_SHIM_LINUX_LOCKDEP_H
#define ASHLAR_SHIM_LINUX_LOCKDEP_H

#ifdef CONFIG_ASHLAR_DEBUG

#include <stdbool.h>

/* Locks with one name are one class, and have one place in the order. */
void ashlar_lock_acquire(const char *name);
void ashlar_lock_release(const char *name);

/* Tells whether no lock is held, so that the caller may sleep or be moved. */
bool ashlar_preemptible(void);
void ashlar_might_sleep(const char *function);

#else

#define ashlar_lock_acquire(name) ((void)0)
#define ashlar_lock_release(name) ((void)0)
#define ashlar_might_sleep(function) ((void)0)

#endif

#endif /* ASHLAR_SHIM_LINUX_LOCKDEP_H */

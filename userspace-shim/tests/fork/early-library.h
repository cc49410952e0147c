/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef EARLY_LIBRARY_H
#define EARLY_LIBRARY_H

/* Takes the library's lock, and calls @first. Calls @then once a fork wants it. */
void hold_lock_into_fork(void (*first)(void), void (*then)(void));

#endif /* EARLY_LIBRARY_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Accesses that Valgrind is not to report. Only the debug build has these. */
#ifndef ASHLAR_SHIM_LINUX_KASAN_H
#define ASHLAR_SHIM_LINUX_KASAN_H

void kasan_disable_current(void);
void kasan_enable_current(void);

/* The word counts as initialised afterwards, whatever it held. */
unsigned long checker_peek(const unsigned long *word);
#define READ_ONCE_NOCHECK(word) checker_peek(&(word))

#endif /* ASHLAR_SHIM_LINUX_KASAN_H */

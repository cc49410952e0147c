/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Walking the stack from inside malloc, with the toolchain's unwinder. */
#ifndef ASHLAR_STATS_UNWIND_H
#define ASHLAR_STATS_UNWIND_H

#include <linux/types.h>

/* Finds the unwinder, or warns. It may load a library. */
void unwind_init(void);
void unwind_exit(void);

/*
 * Fills @frames with an address inside each call, from the allocator's caller on,
 * and returns how many there are. That is 0 if the stack cannot be walked now.
 */
unsigned int unwind(u64 *frames, unsigned int max);

/* The unwinder may take a lock, so no other thread may be in it at a fork. */
void unwind_pause(void);
void unwind_resume(void);
void unwind_resume_in_child(void);

#endif /* ASHLAR_STATS_UNWIND_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Where a block that realloc() grows has room to go on. Needs the zone's lock. */
#ifndef ASHLAR_KERNEL_MM_GROWERS_H
#define ASHLAR_KERNEL_MM_GROWERS_H

#include "runs.h"

/* The block that this thread is growing now ends at @end. */
void grower_note(void *end);

/*
 * A run for it, or NULL. Sets *@lead if so many of the first pages are to be left
 * to another thread's. May drop the lock.
 */
struct run *grower_find(unsigned int pages, unsigned int *lead);

#endif /* ASHLAR_KERNEL_MM_GROWERS_H */

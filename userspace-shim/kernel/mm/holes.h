/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Unmapping inside segments. Each function needs the zone's lock, and drops it
 * for its system calls.
 */
#ifndef ASHLAR_KERNEL_MM_HOLES_H
#define ASHLAR_KERNEL_MM_HOLES_H

#include "runs.h"

/*
 * Unmaps the whole blocks of @run, which has some. Returns how many dirty pages
 * went, or -ENOMEM if the process can have no more mappings.
 */
int hole_punch(struct run *run);

/* Maps enough of some hole again for a run of @pages. NULL if it cannot. */
struct run *hole_fill(unsigned int pages);

#endif /* ASHLAR_KERNEL_MM_HOLES_H */

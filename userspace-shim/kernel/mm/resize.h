/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Mapping and unmapping at the ends of segments. Each function needs the zone's
 * lock, and drops it for its system calls.
 */
#ifndef ASHLAR_KERNEL_RESIZE_H
#define ASHLAR_KERNEL_RESIZE_H

#include "runs.h"

/* Makes a run of at least @pages at the end of @segment. NULL if it cannot. */
struct run *segment_extend(struct segment *segment, unsigned int pages);

/* The same in any segment, or a new one. */
struct run *zone_extend(unsigned int pages);

/*
 * Unmaps the whole blocks of the run that ends @segment, or the segment if that
 * is all it has. There must be some. Returns how many dirty pages went.
 */
unsigned int segment_shorten(struct segment *segment);

/* Whether segment_shorten() would unmap anything. */
bool segment_can_shorten(struct segment *segment);

#endif /* ASHLAR_KERNEL_RESIZE_H */

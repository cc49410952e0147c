/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Maps and unmaps the pageblocks of segments. Each function needs the zones'
 * lock, and drops it for its system calls.
 */
#ifndef ASHLAR_KERNEL_MM_MAPPING_H
#define ASHLAR_KERNEL_MM_MAPPING_H

#include "runs.h"

/*
 * Maps more of @zone, for a run of @pages, or waits while another thread does.
 * The caller then searches again. Returns false if the system has refused.
 */
bool zone_grow(struct zone *zone, unsigned int pages);

/*
 * Unmaps whole pageblocks, which the caller has taken out of their run. That
 * fails only if the process has too many mappings to split one.
 */
bool pageblocks_unmap(struct segment *segment, unsigned int first,
		      unsigned int pages);

/* Unmaps @segment if it has nothing left but its header. */
void segment_release(struct segment *segment);

/*
 * Unmaps every segment that has only its header left, even the last of each
 * zone.
 */
void segments_release_all(void);

#endif /* ASHLAR_KERNEL_MM_MAPPING_H */

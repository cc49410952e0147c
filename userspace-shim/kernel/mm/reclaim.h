/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* When free pages go back to the system. */
#ifndef ASHLAR_KERNEL_RECLAIM_H
#define ASHLAR_KERNEL_RECLAIM_H

#include "runs.h"

/* Most compiles are over before it has passed twice. */
#define DECAY_SECONDS 2

/* These two need the zone's lock, and may drop it. */
void reclaim_after_alloc(size_t fresh_pages);
void reclaim_after_free(struct run *run, size_t pages);

/* @size bytes have been mapped outside the zone. Returns the bytes purged. */
size_t reclaim_for_mapping(size_t size, bool will_fill);

/* Gives back one piece of what is due. For the end of each slow path. */
void reclaim_some(void);

/* Gives back every free page, and returns the bytes that were resident. */
size_t reclaim_all(void);

/*
 * For a timer: gives back the pages that were not needed since the last call.
 * Returns whether any were taken meanwhile.
 */
bool reclaim_unneeded(void);

/* Whether there are free pages that are worth waking up for. */
bool reclaim_is_possible(void);

/* Whether there are more than the few that are always kept. */
bool reclaim_has_plenty(void);

/* Whether most of the heap is dirty pages, as between rounds. */
bool reclaim_keeps_rounds(void);

/* Drops the reserve, which the next few such rounds then do not earn again. */
void reclaim_forget_rounds(void);

/* Keeps pages that are held and pages that are dirty within @bytes, unless 0. */
void reclaim_set_limit(size_t bytes);

#endif /* ASHLAR_KERNEL_RECLAIM_H */

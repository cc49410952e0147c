/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* When free pages go back to the kernel. Hold no lock, unless it says so. */
#ifndef ASHLAR_KERNEL_MM_DECAY_H
#define ASHLAR_KERNEL_MM_DECAY_H

#include <linux/types.h>

/* Notes a request, of whose pages so many were @not_dirty. Needs the zones' lock. */
void decay_note_taken(size_t not_dirty);

/* Makes the dirty pages beyond the allowance lazy. */
void decay_after_free(void);

/* Purges surplus free pages, as @size new bytes take their place. */
void decay_make_room(size_t size);

/* Purges a piece of what has gone unused. For the end of each slow path. */
void decay_tick(void);

/* For a timer: purges all that has gone unused. Returns whether any was taken. */
bool decay_idle(void);

/* Purges every free page, and returns the bytes that had been written to. */
size_t decay_all(void);

/* Whether there are free pages that are worth waking up for. */
bool decay_is_pending(void);

/* Keeps the pages in use and the free ones within @bytes, unless that is 0. */
void decay_set_limit(size_t bytes);

/* Counts @bytes more in mappings of their own towards that limit. */
void decay_count_mapped(long bytes);

#endif /* ASHLAR_KERNEL_MM_DECAY_H */

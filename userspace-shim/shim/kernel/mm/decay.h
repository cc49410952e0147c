/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Decides when free pages go back to the kernel. Call these functions with no
 * lock held, unless they say otherwise.
 */
#ifndef ASHLAR_KERNEL_MM_DECAY_H
#define ASHLAR_KERNEL_MM_DECAY_H

#include <linux/types.h>

/*
 * Notes that pages were taken, of which @not_dirty were lazy or clean. Needs
 * the zones' lock.
 */
void decay_note_taken(size_t not_dirty);

/* Sheds the dirty pages beyond the allowance. Each free of pages ends with this. */
void decay_after_free(void);

/*
 * Purges surplus free pages, since @size bytes of clean pages are about to be
 * used.
 */
void decay_make_room(size_t size);

/*
 * Purges a piece of the lazy pages that went unused. Each slow path ends with
 * this.
 */
void decay_tick(void);

/*
 * Purges all lazy pages that went unused, for a timer. Returns whether any page
 * was taken since the last call.
 */
bool decay_idle(void);

/* Purges every free page, and returns the bytes that had been written to. */
size_t decay_all(void);

/* Tells whether there are enough free pages for a timer to wake up for. */
bool decay_is_pending(void);

/* Keeps the pages in use and the free ones within @bytes, unless that is 0. */
void decay_set_limit(size_t bytes);

/* Counts @bytes more in mappings of their own towards that limit. */
void decay_count_mapped(long bytes);

#endif /* ASHLAR_KERNEL_MM_DECAY_H */

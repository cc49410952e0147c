/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Zeroing pages that have been used. Hold no lock. */
#ifndef ASHLAR_KERNEL_MM_CLEAR_H
#define ASHLAR_KERNEL_MM_CLEAR_H

#include "segment.h"

/* For pages that are about to be freed. */
void clear_note_free(void *start, size_t size);

/* Zeroes the @dirty pages of a block of @size bytes that is being handed out. */
void clear_dirty(struct segment *segment, struct page_census dirty,
		 size_t size);

#endif /* ASHLAR_KERNEL_MM_CLEAR_H */

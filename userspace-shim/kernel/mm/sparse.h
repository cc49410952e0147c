/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* When dirty pages are worse than clean ones. Hold no lock. */
#ifndef ASHLAR_KERNEL_MM_SPARSE_H
#define ASHLAR_KERNEL_MM_SPARSE_H

#include "segment.h"

/* For pages that are about to be freed. */
void sparse_note_free(void *start, size_t size);

/* For a block of @size bytes that is being handed out, @fresh of them clean. */
void sparse_note_alloc(size_t size, size_t fresh);

/* Zeroes the @dirty pages of a block of @size bytes. */
void sparse_clear(struct segment *segment, struct page_census dirty,
		  size_t size);

#endif /* ASHLAR_KERNEL_MM_SPARSE_H */

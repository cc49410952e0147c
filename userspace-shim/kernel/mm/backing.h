/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the system is told about pages as they come and go. Hold no lock. */
#ifndef ASHLAR_KERNEL_BACKING_H
#define ASHLAR_KERNEL_BACKING_H

#include "segment.h"

/* For memory that has just been mapped. */
void backing_map(void *start, size_t size);

/* Unmaps free pages, of which @dirty bytes were resident. */
bool backing_unmap(void *start, size_t size, size_t dirty, size_t heap);

/* For a new segment of @pages, whose header is not touched yet. */
void backing_start(struct segment *segment, unsigned int pages, bool is_first,
		   size_t heap);

/*
 * For clean pages that are being handed out. @open are those of their blocks
 * that are yet to be decided about. @heap is the bytes in use.
 */
void backing_choose(struct segment *segment, unsigned int first,
		    unsigned int count, unsigned long open, size_t heap);

/* The same for a vmalloc area that is new or has grown. It is *@huge or not. */
void backing_choose_area(void *area, size_t old_size, size_t size, bool *huge,
			 size_t heap);

/* Leaves the caller's pages zeroed. Returns whether they went back, too. */
bool backing_purge(struct segment *segment, unsigned int first,
		   unsigned int count);

#endif /* ASHLAR_KERNEL_BACKING_H */

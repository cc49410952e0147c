/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the page allocator offers beyond the kernel's API. Hold no lock. */
#ifndef ASHLAR_KERNEL_MM_PAGE_ALLOC_H
#define ASHLAR_KERNEL_MM_PAGE_ALLOC_H

#include <linux/gfp.h>
#include <linux/uio.h>

/*
 * Takes pages that the caller will write to at once: up to @most runs of at least
 * @least bytes each, and up to @total bytes in all. Returns how many runs.
 */
unsigned int alloc_runs(struct kvec *runs, unsigned int most, size_t least,
			size_t total);

/* free_pages_exact() for each of @count runs, under one hold of the lock. */
void free_runs(const struct kvec *runs, unsigned int count);

/* Takes the free pages that follow an allocation, if there are enough. */
bool pages_extend(void *end, size_t size, gfp_t gfp);

/* Gives back every free page, and returns the bytes that had been written to. */
size_t pages_trim(void);

/* The bytes of free pages that are not given back yet, and of huge pages. */
void pages_footprint(size_t *written, size_t *huge);

#endif /* ASHLAR_KERNEL_MM_PAGE_ALLOC_H */

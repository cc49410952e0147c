/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * What the page allocator offers beyond the kernel's API. Call these functions
 * with no lock held.
 */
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

/* Frees @count runs as free_pages_exact() would, under one hold of the lock. */
void free_runs(const struct kvec *runs, unsigned int count);

/* Takes the free pages that follow an allocation, if there are enough. */
bool pages_extend(void *end, size_t size, gfp_t gfp);

/* Gives back every free page, and returns the bytes that had been written to. */
size_t pages_trim(void);

/*
 * Returns the bytes of dirty and lazy pages in *@written, and of huge pages in
 * *@huge.
 */
void pages_footprint(size_t *written, size_t *huge);

#endif /* ASHLAR_KERNEL_MM_PAGE_ALLOC_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Gives free pages to the kernel, one range at a time. Each function but
 * pages_clear() needs the zones' lock, and drops it for its system calls.
 */
#ifndef ASHLAR_KERNEL_MM_PURGE_H
#define ASHLAR_KERNEL_MM_PURGE_H

#include "runs.h"

/* Makes about @wanted dirty pages lazy, or fewer. Returns how many. */
size_t mark_some_lazy(size_t wanted);

/* Purges about @wanted pages, or fewer, lazy ones first. Returns how many. */
size_t purge_some(size_t wanted);

/*
 * Purges only whole pageblocks, which give up their address space. Returns how
 * many pages.
 */
size_t unmap_some(size_t wanted);

/*
 * Marks every free page as dirty before a trim, since a clean page is resident
 * too if it lies in a huge page.
 */
void purge_prepare_all(void);

/* Zeroes the caller's pages, by giving them back if the system allows that. */
void pages_clear(void *start, size_t size);

#endif /* ASHLAR_KERNEL_MM_PURGE_H */

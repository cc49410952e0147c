/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Giving free pages to the kernel, one range at a time. All but pages_clear()
 * needs the zones' lock, and drops it for its system calls.
 */
#ifndef ASHLAR_KERNEL_MM_PURGE_H
#define ASHLAR_KERNEL_MM_PURGE_H

#include "runs.h"

/* Makes about @wanted dirty pages lazy, or fewer. Returns how many. */
size_t mark_some_lazy(size_t wanted);

/* Makes about @wanted pages clean or unmaps them, lazy ones first. The same. */
size_t purge_some(size_t wanted);

/* The same for whole pageblocks alone, which give up their address space. */
size_t unmap_some(size_t wanted);

/* Counts clean pages as dirty, since they may lie in a huge page. */
void purge_prepare_all(void);

/* Zeroes the caller's pages, by giving them back if the system allows that. */
void pages_clear(void *start, size_t size);

#endif /* ASHLAR_KERNEL_MM_PURGE_H */

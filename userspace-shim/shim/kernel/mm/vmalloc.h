/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What vmalloc offers beyond the kernel's API. */
#ifndef ASHLAR_KERNEL_MM_VMALLOC_H
#define ASHLAR_KERNEL_MM_VMALLOC_H

#include <linux/vmalloc.h>

/*
 * Resizes an area without copying it. Returns NULL, with the area untouched, if
 * it cannot.
 */
void *vremap(void *area, size_t old_size, size_t size, gfp_t gfp);

/* Unmaps an area. Unlike vfree(), this has to be told the size. */
void vfree_sized(void *area, size_t size);

/* Tells whether a block that grows to @size bytes is better off as an area. */
bool vmalloc_suits(size_t size);

/*
 * Moves a run into a larger area, freeing it piece by piece. Returns NULL if it
 * cannot.
 */
void *vmalloc_from_run(void *run, size_t old_size, size_t size, gfp_t gfp);

#endif /* ASHLAR_KERNEL_MM_VMALLOC_H */

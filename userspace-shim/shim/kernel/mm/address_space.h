/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Makes private mappings that are aligned to a segment, and keeps their total. */
#ifndef ASHLAR_KERNEL_MM_ADDRESS_SPACE_H
#define ASHLAR_KERNEL_MM_ADDRESS_SPACE_H

#include <linux/types.h>

/* Maps from a segment boundary on. If it can, it leaves room above to grow into. */
void *space_map(size_t size, bool is_area);
/* Maps exactly at @start. Returns 0, -EEXIST or -ENOMEM. */
int space_map_at(void *start, size_t size);
/*
 * Unmaps a range. That fails only if it would split a mapping, and the process
 * has too many.
 */
bool space_unmap(void *start, size_t size);

/*
 * Adds @bytes to the total, for a mapping that is made or resized by other
 * means.
 */
void space_count(long bytes);
size_t space_mapped(void);

#endif /* ASHLAR_KERNEL_MM_ADDRESS_SPACE_H */

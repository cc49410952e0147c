/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Private mappings that are aligned to a segment, and their total. */
#ifndef ASHLAR_KERNEL_MM_ADDRESS_SPACE_H
#define ASHLAR_KERNEL_MM_ADDRESS_SPACE_H

#include <linux/types.h>

/* Maps @lead bytes before a segment boundary, which it returns, and @size on. */
void *space_map(size_t lead, size_t size);
/*
 * The same, far below the boundary @other, or NULL. A mapping that can grow
 * where it is never needs address space for its old and new size at once.
 */
void *space_map_below(void *other, size_t lead, size_t size);
void space_unmap(void *start, size_t size);

/* For mappings made or resized by other means. */
void space_count(long bytes);
size_t space_mapped(void);

#endif /* ASHLAR_KERNEL_MM_ADDRESS_SPACE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Private mappings that are aligned to a segment, and their total. */
#ifndef ASHLAR_KERNEL_MM_ADDRESS_SPACE_H
#define ASHLAR_KERNEL_MM_ADDRESS_SPACE_H

#include <linux/types.h>

/* Maps from a segment boundary on. If it can, it leaves room above to grow into. */
void *space_map(size_t size, bool is_area);
/* Maps exactly there, or returns -EEXIST or -ENOMEM. */
int space_map_at(void *start, size_t size);
/* Fails only for the middle of a mapping, at the limit on their number. */
bool space_unmap(void *start, size_t size);

/* For mappings made or resized by other means. */
void space_count(long bytes);
size_t space_mapped(void);

#endif /* ASHLAR_KERNEL_MM_ADDRESS_SPACE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Finding out that a reserve of dirty pages does no good. */
#ifndef ASHLAR_KERNEL_MM_SPARSE_H
#define ASHLAR_KERNEL_MM_SPARSE_H

#include <stddef.h>

/* A block of @size bytes is being handed out, @fresh of them clean. Hold no lock. */
void sparse_note_alloc(size_t size, size_t fresh);

#endif /* ASHLAR_KERNEL_MM_SPARSE_H */

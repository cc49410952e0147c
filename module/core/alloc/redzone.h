/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Red zones after live blocks. Call these functions only under "if
 * (ASHLAR_SHADOWED)".
 */
#ifndef ASHLAR_CORE_REDZONE_H
#define ASHLAR_CORE_REDZONE_H

#include <core/base/shadow.h>
#include <core/slab/descriptor.h>

/* A red zone has at least 8 guard bytes, and the size that was asked for. */
#define REDZONE_SIZE (ASHLAR_SHADOWED ? 16 : 0)

/* Puts a red zone after the first @size bytes of a block. */
void *ashlar_redzone_set(void *p, size_t size);
/*
 * Removes the red zone of a block. Reports a damaged one, and then returns
 * false.
 */
bool ashlar_redzone_check(const struct ashlar_slab *slab, const void *p);

void *ashlar_redzone_alloc(size_t size, size_t align, gfp_t gfp);
void *ashlar_redzone_realloc(struct ashlar_slab *slab, void *p, size_t size,
			     gfp_t gfp);
size_t ashlar_redzone_size(const struct ashlar_slab *slab, const void *p);

#endif /* ASHLAR_CORE_REDZONE_H */

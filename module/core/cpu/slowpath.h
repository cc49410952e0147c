/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Allocates and frees objects when this CPU's bin is empty or full. Hold no
 * lock.
 */
#ifndef ASHLAR_CORE_SLOWPATH_H
#define ASHLAR_CORE_SLOWPATH_H

#include "heap.h"

struct link *ashlar_heap_alloc(struct pool *pool, gfp_t gfp);
void ashlar_heap_free(struct pool *pool, struct link *link);

#endif /* ASHLAR_CORE_SLOWPATH_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Allocating and freeing when this CPU's bin will not do. Hold no lock. */
#ifndef ASHLAR_CORE_SLOWPATH_H
#define ASHLAR_CORE_SLOWPATH_H

#include "heap.h"

struct link *ashlar_heap_alloc(struct pool *pool, gfp_t gfp);
void ashlar_heap_free(struct pool *pool, struct link *link);

#endif /* ASHLAR_CORE_SLOWPATH_H */

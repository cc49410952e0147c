/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Making slabs from pages, and pages from empty slabs. */
#ifndef ASHLAR_CORE_SLAB_H
#define ASHLAR_CORE_SLAB_H

#include "descriptor.h"

struct ashlar_slab *ashlar_slab_create(struct pool *pool, unsigned int capacity,
				       gfp_t gfp);
void ashlar_slab_punch(struct ashlar_slab *slab, unsigned long pages);
void ashlar_slab_discard(struct ashlar_slab *slab, struct list_head *discarded);
size_t ashlar_slabs_destroy(struct list_head *discarded);

#endif /* ASHLAR_CORE_SLAB_H */

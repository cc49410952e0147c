/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Lays a slab out in its pages, and takes pages out of it again. */
#ifndef ASHLAR_CORE_SLAB_H
#define ASHLAR_CORE_SLAB_H

#include "descriptor.h"

void ashlar_slab_init(struct ashlar_slab *slab, void *start);
void ashlar_slab_punch(struct ashlar_slab *slab, unsigned long pages);
void ashlar_slab_discard(struct ashlar_slab *slab, struct list_head *discarded);

#endif /* ASHLAR_CORE_SLAB_H */

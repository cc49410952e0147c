/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* This CPU's cache of page runs, which counts them as they pass. Hold no lock. */
#ifndef ASHLAR_CORE_SCRATCH_H
#define ASHLAR_CORE_SCRATCH_H

#include <core/slab/descriptor.h>

/* An aligned run of exactly @size bytes, with whatever it held, or NULL. */
struct ashlar_slab *ashlar_scratch_take(size_t size, size_t align);

/* Returns false if @run, which is no longer listed, is still to be freed. */
bool ashlar_scratch_keep(struct ashlar_slab *run);

#endif /* ASHLAR_CORE_SCRATCH_H */

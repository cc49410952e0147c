/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* This CPU's cache of page runs, which counts them as they pass. Hold no lock. */
#ifndef ASHLAR_CORE_SCRATCH_H
#define ASHLAR_CORE_SCRATCH_H

#include <core/slab/descriptor.h>

/*
 * An aligned run of exactly @size bytes, or NULL. The run that serves the
 * request is to get *@serial, wherever it comes from.
 */
struct ashlar_slab *ashlar_scratch_take(size_t size, size_t align, gfp_t gfp,
					u16 *serial);

/* Whether the @size bytes after @run were kept, and are now the caller's. */
bool ashlar_scratch_extend(struct ashlar_slab *run, size_t size, gfp_t gfp);

/* Returns false if @run, which is no longer listed, is still to be freed. */
bool ashlar_scratch_keep(struct ashlar_slab *run);

#endif /* ASHLAR_CORE_SCRATCH_H */

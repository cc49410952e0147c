/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Getting pages back from bins and slabs. Hold no lock. */
#ifndef ASHLAR_CORE_RECLAIM_H
#define ASHLAR_CORE_RECLAIM_H

#include <linux/types.h>

/* The caller is about to ask for @growth bytes of pages. */
void ashlar_reclaim_for(size_t growth, gfp_t gfp);

/*
 * Frees all that a caller with @gfp can reach, for one that has failed or that
 * trims. Returns the bytes freed.
 */
size_t ashlar_reclaim_all(gfp_t gfp);

/* For a timer: frees the heaps that were idle since last time, and sparse slabs. */
size_t ashlar_reclaim_idle(void);

#endif /* ASHLAR_CORE_RECLAIM_H */

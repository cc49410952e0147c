/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Gets pages back from heaps and slabs. Call these functions with no lock held. */
#ifndef ASHLAR_CORE_RECLAIM_H
#define ASHLAR_CORE_RECLAIM_H

#include <linux/types.h>

/*
 * Takes a step of reclaim if one is due, before the caller takes @growth more
 * bytes.
 */
void ashlar_reclaim_for(size_t growth, gfp_t gfp);

/*
 * Frees all that a caller with @gfp can reach, after a failed allocation or for
 * a trim. Returns the bytes freed.
 */
size_t ashlar_reclaim_all(gfp_t gfp);

/*
 * Frees the heaps that have been idle since the last call, and the free pages
 * of sparse slabs. A timer calls this. Returns the bytes freed.
 */
size_t ashlar_reclaim_idle(void);

#endif /* ASHLAR_CORE_RECLAIM_H */

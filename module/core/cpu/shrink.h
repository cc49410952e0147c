/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Takes free pages out of the size classes' slabs. Both functions return the
 * bytes freed, and are called with no lock held.
 */
#ifndef ASHLAR_CORE_SHRINK_H
#define ASHLAR_CORE_SHRINK_H

#include <linux/types.h>

/* Searches up to @count of the slabs that are likely to have free pages. */
size_t ashlar_shrink_sparse(long count);
/* Searches every slab that has no owner. */
size_t ashlar_shrink_all(void);

#endif /* ASHLAR_CORE_SHRINK_H */

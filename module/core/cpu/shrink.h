/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Both return the bytes freed from size classes' slabs. Hold no lock. */
#ifndef ASHLAR_CORE_SHRINK_H
#define ASHLAR_CORE_SHRINK_H

#include <linux/types.h>

/* Searches up to @count of the slabs that are likely to have free pages. */
size_t ashlar_shrink_sparse(long count);
/* Searches every slab that has no owner. */
size_t ashlar_shrink_all(void);

#endif /* ASHLAR_CORE_SHRINK_H */

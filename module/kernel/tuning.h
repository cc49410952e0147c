/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The numbers of core/base/tuning.h that are different in the kernel. */
#ifndef ASHLAR_KERNEL_TUNING_H
#define ASHLAR_KERNEL_TUNING_H

#include <core/base/tuning.h>

/* Each slab goes to the page allocator and back, so slabs grow twice as fast. */
#undef SLAB_SHARE
#define SLAB_SHARE 64

/*
 * Kernel memory cannot be swapped, and one survivor pins a whole slab until the
 * shrinker runs. So slabs of large objects stay short, at the price of a longer
 * unused end, and a bin pins half as many of them.
 */
#undef SLAB_WASTE
#define SLAB_WASTE 16
#undef BIN_BYTES
#define BIN_BYTES SZ_32K

/* Linux has per-CPU lists of pages already, so a stock keeps only whole blocks. */
#undef STOCK_CUTS_RUNS
#define STOCK_CUTS_RUNS false

/* The kernel has no processes to share an arena between. */
#undef SHARED_ARENAS
#define SHARED_ARENAS false

#endif /* ASHLAR_KERNEL_TUNING_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every number that the core's malloc path is tuned by, with its reason.
 * Documentation/benchmarks.rst shows what each mechanism is worth.
 */
#ifndef ASHLAR_CORE_TUNING_H
#define ASHLAR_CORE_TUNING_H

#include <linux/sizes.h>

/* Above this size, rounding to whole pages wastes less than a class does. */
#define MAX_CLASS_SIZE SZ_32K

/*
 * Small slabs empty sooner and large ones cost less to make. So a slab is
 * 1/SLAB_SHARE of what its CPU holds of the pool, up to MAX_CLASS_SIZE.
 */
#define SLAB_SHARE 128

/* A slab or bin with fewer objects would send most calls down a slow path. */
#define MIN_OBJECTS 4

/* A slab takes more pages while its unused end is above 1/SLAB_WASTE of it. */
#define SLAB_WASTE 64

/* A bin takes a compiler's bursts of frees, yet is still cached at its flush. */
#define BIN_BYTES SZ_64K

/* Each object in a bin may pin a slab, so bins of small objects stop here. */
#define MAX_BIN_ROOM 128

/* A bin keeps this much of partly free slabs from the other CPUs. */
#define MAX_OWNED SZ_256K

/* So many heaps of offline CPUs are kept, for short threads to start warm. */
#define MAX_PARKED 4

/*
 * A stock holds up to 1/STOCK_SHARE of the pages that its CPU has taken, and an
 * extent is half of that. The share bounds what many threads leave unused.
 */
#define STOCK_SHARE 8

/* The least stock is one full slab, for threads that take little or nothing. */
#define MIN_STOCK MAX_CLASS_SIZE

/* The largest stock holds a loop's buffers, and refills twice for each MiB. */
#define MAX_STOCK SZ_1M

/* A stock is searched linearly, and each of its runs may pin a huge page. */
#define STOCK_RUNS 8

/*
 * A stock takes pages for slabs ahead of need, and cuts and joins its runs. That
 * needs a page allocator whose neighbouring runs may be freed as one.
 */
#define STOCK_CUTS_RUNS true

/* Arenas may be shared between processes, as user space can share mappings. */
#define SHARED_ARENAS true

/* A heap looks for idle pages each time it has grown by this much. */
#define RECLAIM_STEP SZ_512K

/* Searching so many sparse slabs frees more than a step, in under 2 ms. */
#define MAX_SEARCH 64

/*
 * A large block that realloc() grows takes at least 1/GROWTH_SHARE more, so that
 * small steps cost linear time. A block that shrinks by little more than that
 * stays where it is.
 */
#define GROWTH_SHARE 4

/* Huge blocks are 32 MiB or more in user space, so their chains stay short. */
#define VMALLOC_HASH_BITS 8

#endif /* ASHLAR_CORE_TUNING_H */

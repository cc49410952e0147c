/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every number that tunes the core's malloc path, with its reason.
 * module/kernel/tuning.h changes a few for the kernel, and
 * Documentation/benchmarks/allocator.rst shows what each mechanism is worth.
 */
#ifndef ASHLAR_CORE_TUNING_H
#define ASHLAR_CORE_TUNING_H

#include <linux/sizes.h>

/* The largest size class. Above it, rounding up to whole pages wastes less. */
#define MAX_CLASS_SIZE SZ_32K

/*
 * A new slab is 1/SLAB_SHARE of what its CPU has allocated from the pool, up to
 * MAX_CLASS_SIZE. Small slabs empty sooner, and large ones cost less to make.
 */
#define SLAB_SHARE 128

/* A slab or bin holds at least this many objects, or most calls would be slow. */
#define MIN_OBJECTS 4

/* A slab takes more pages while its unused end is above 1/SLAB_WASTE of it. */
#define SLAB_WASTE 64

/*
 * A bin takes this many bytes of frees before it is flushed. That absorbs a
 * compiler's bursts, and the objects are still in the processor's cache at the
 * flush.
 */
#define BIN_BYTES SZ_64K

/* A bin takes at most this many frees, since each object in it may pin a slab. */
#define MAX_BIN_ROOM 128

/*
 * A bin owns at most this many bytes of slabs, and shares the rest with other
 * CPUs.
 */
#define MAX_OWNED SZ_256K

/*
 * This many heaps of offline CPUs are kept, so that short-lived threads reuse
 * them.
 */
#define MAX_PARKED 4

/*
 * A run cache holds up to 1/STOCK_SHARE of the pages that its CPU has taken,
 * and an extent is half of that. The share bounds the memory that many threads
 * leave unused.
 */
#define STOCK_SHARE 8

/*
 * Any run cache may hold one full slab, even if its CPU has taken little or
 * nothing.
 */
#define MIN_STOCK MAX_CLASS_SIZE

/*
 * No run cache holds more than this, which fits a loop's buffers. A growing CPU
 * then takes two extents for each MiB.
 */
#define MAX_STOCK SZ_1M

/*
 * A run cache has few runs, since it is searched linearly and each may pin a
 * huge page.
 */
#define STOCK_RUNS 8

/*
 * A stock takes pages for slabs ahead of need, and cuts and joins its runs. That
 * needs a page allocator whose neighbouring runs may be freed as one.
 */
#define STOCK_CUTS_RUNS true

/* Arenas may be shared between processes, as user space can share mappings. */
#define SHARED_ARENAS true

/* A CPU looks for pages to free each time its heap has grown by this much. */
#define RECLAIM_STEP SZ_512K

/*
 * Each step of reclaim searches this many sparse slabs. That frees more than
 * the step's growth, and takes under 2 ms.
 */
#define MAX_SEARCH 64

/*
 * A large block that realloc() grows takes at least 1/GROWTH_SHARE more, so that
 * small steps cost linear time. A block that shrinks by little more than that
 * stays where it is.
 */
#define GROWTH_SHARE 4

/*
 * The size of the hash table of vmalloc blocks, which are large and therefore
 * few.
 */
#define VMALLOC_HASH_BITS 8

#endif /* ASHLAR_CORE_TUNING_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every number that the shim's malloc path is tuned by, with its reason.
 * Documentation/shim.rst has the rules that they belong to.
 */
#ifndef ASHLAR_SHIM_TUNING_H
#define ASHLAR_SHIM_TUNING_H

/* A huge page on x86-64 and arm64. Where they are larger, advice does nothing. */
#define PAGEBLOCK_SIZE (2UL << 20)

/* Segments of 64 MiB: few mappings for many GiB, yet one fits a tight limit. */
#define SEGMENT_SHIFT 26

/*
 * Free pages that the kernel cannot take back are at most KEPT_SIZE plus
 * 1/KEPT_SHARE of the pages in use. Three pageblocks are the fewest in which
 * a sequence of frees is sure to leave a whole one, with room to spare.
 */
#define KEPT_SIZE (3 * PAGEBLOCK_SIZE)
#define KEPT_SHARE 16

/*
 * New memory displaces free pages only beyond this share of the pages in use.
 * Large blocks that are replaced at random need holes of about that much.
 */
#define GAP_SHARE 2

/* The huge zone is mapped ahead by this share, so threads seldom wait for it. */
#define AHEAD_SHARE 8

/* Under "ulimit -v" or "-d", lazy pages keep this share of the limit mapped. */
#define LIMIT_SHARE 16

/* Lazy pages that go unused for so long are purged. Most compiles are over first. */
#define DECAY_SECONDS 2

/* One call makes so many system calls for others' pages: under 10 ms of work. */
#define MAX_PURGES 32

/*
 * Huge pages for blocks that the program may never touch are at most this share
 * of its peak resident memory, so they add at most a half to what it does touch.
 */
#define RISK_SHARE 3

/* Below this heap size, nothing is asked of the kernel but to map and advise. */
#define SMALL_HEAP (4 * PAGEBLOCK_SIZE)

/* Cold huge pages may cost 1/CPU_SHARE of the CPU time: about what we save. */
#define CPU_SHARE 25

/* Small pages are priced by faulting in so many, which outweighs the calls. */
#define TRIAL_PAGES 16

/* A thread that takes this much at once is worth a huge page of its own. */
#define LARGE_EXTENT (PAGEBLOCK_SIZE / 16)

/* A search looks at so many runs, segments or addresses, to stay short. */
#define MAX_LOOK 16

/* So many vmalloc areas have room to grow: 32 GiB each, with 47-bit addresses. */
#define NR_SLOTS 1024

/* A lock is spun on for microseconds: longer than a hold with no system call. */
#define MAX_SPINS 100

/* A thread makes so many requests before it uses every class: cat makes fewer. */
#define EARLY_REQUESTS 256

/* libc frees fewer blocks than this as a thread ends, so those get it no heap. */
#define HEAPLESS_FREES 64

/* Threads share so many counters at the fork gate, each on a line of its own. */
#define NR_LANES 8

#endif /* ASHLAR_SHIM_TUNING_H */

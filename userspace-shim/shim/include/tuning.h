/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Every number that tunes the shim's malloc path, with its reason.
 * Documentation/internals/shim.rst has the rules that they belong to.
 */
#ifndef ASHLAR_SHIM_TUNING_H
#define ASHLAR_SHIM_TUNING_H

/*
 * A pageblock is the size of a huge page on x86-64 and arm64. Where huge pages
 * are larger, the advice to use them does nothing.
 */
#define PAGEBLOCK_SIZE (2UL << 20)

/*
 * A segment is 64 MiB, so that many GiB take few mappings, yet one segment fits
 * a tight limit on address space.
 */
#define SEGMENT_SHIFT 26

/*
 * The allowance of dirty pages is KEPT_SIZE plus 1/KEPT_SHARE of the pages in
 * use. Three pageblocks are the fewest in which consecutive frees are sure to
 * leave a whole one, with room to spare.
 */
#define KEPT_SIZE (3 * PAGEBLOCK_SIZE)
#define KEPT_SHARE 16

/*
 * Taking clean pages purges free ones only beyond the allowance plus
 * 1/GAP_SHARE of the pages in use. Large blocks that are replaced at random
 * leave about that much free between them.
 */
#define GAP_SHARE 2

/*
 * The huge zone is mapped ahead by 1/AHEAD_SHARE of the pages in use, so that
 * threads seldom wait for it.
 */
#define AHEAD_SHARE 8

/*
 * Under "ulimit -v" or "-d", lazy pages keep at most 1/LIMIT_SHARE of the limit
 * mapped.
 */
#define LIMIT_SHARE 16

/*
 * Lazy pages that go unused for one period of this length are purged. Most
 * compiles are over before that.
 */
#define DECAY_SECONDS 2

/* One call gives back at most this many ranges, which takes under 10 ms. */
#define MAX_PURGES 32

/*
 * Large blocks, which the program may never touch, get huge pages up to
 * 1/RISK_SHARE of its peak resident memory. So they add at most a half to what
 * it does touch.
 */
#define RISK_SHARE 3

/*
 * A process with a smaller heap than this asks the kernel for neither its peak
 * nor its limits.
 */
#define SMALL_HEAP (4 * PAGEBLOCK_SIZE)

/* Cold huge pages may cost 1/CPU_SHARE of the CPU time, about what Ashlar saves. */
#define CPU_SHARE 25

/*
 * Small pages are priced by faulting in this many, which outweigh the trial's
 * calls.
 */
#define TRIAL_PAGES 16

/*
 * A thread that takes this much at once faults in a new huge page before it
 * lets other threads have the rest.
 */
#define LARGE_EXTENT (PAGEBLOCK_SIZE / 16)

/* A search looks at this many runs or addresses at most, so that it stays short. */
#define MAX_LOOK 16

/* This many vmalloc areas have room to grow: 32 GiB each, with 47-bit addresses. */
#define NR_SLOTS 1024

/*
 * A waiter spins this often before it sleeps. That takes microseconds, which is
 * longer than a lock is held when no system call is made.
 */
#define MAX_SPINS 100

/*
 * A thread's first requests share a few size classes. A tiny program such as
 * cat makes fewer than this in all.
 */
#define EARLY_REQUESTS 256

/*
 * A thread that only frees gets a heap after this many frees. libc frees fewer
 * blocks than this as a thread ends.
 */
#define HEAPLESS_FREES 64

/*
 * Threads are spread over this many counters at the fork gate, each in a cache
 * line of its own.
 */
#define NR_LANES 8

#endif /* ASHLAR_SHIM_TUNING_H */

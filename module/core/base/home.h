/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The seam: what the core needs from its home beyond the kernel's API. The module,
 * user space and the freestanding library each implement the part that they use.
 * arena/host.h has the few calls that only arenas make.
 */
#ifndef ASHLAR_CORE_HOME_H
#define ASHLAR_CORE_HOME_H

#include <linux/gfp.h>
#include <linux/types.h>

struct ashlar_stats;
struct kvec;

/* Returns NULL for a call that fails. User space also sets errno to @error. */
void *ashlar_home_fail(int error);

/* Reports "@mistake at @address". User space aborts, and the kernel returns. */
void ashlar_home_misuse(const char *mistake, const void *address);

/*
 * Logs that the core does not honour @flags; or, if there are none, that it
 * does not serve an NMI. Only the kernel has such flags, and so defines this.
 */
#ifndef ashlar_home_warn_gfp
#define ashlar_home_warn_gfp(flags) ((void)(flags))
#endif

/*
 * Tells whether the caller is a signal handler that has interrupted a slow path.
 * Such a caller can take no lock, so its frees are dropped and its allocations fail.
 */
bool ashlar_home_reentered(void);

/* Tells whether a CPU that has no heap, and only frees, should get one now. */
bool ashlar_home_wants_heap(void);

/*
 * Runs a memory barrier on every CPU, if ashlar_home_sync_cpu() needs one.
 * Returns false if the system cannot. Needs process context.
 */
bool ashlar_home_fence_cpus(void);

/*
 * Tells whether @cpu has dropped its local lock since the caller's last
 * ashlar_home_fence_cpus(), or did not hold it then. Needs process context.
 */
bool ashlar_home_sync_cpu(unsigned int cpu);

/*
 * Takes an extent for slabs: up to @most runs of at least @least bytes each, and
 * up to @total bytes in all. Returns the number of runs. Only a home that sets
 * STOCK_CUTS_RUNS needs this function and the next.
 */
unsigned int ashlar_home_alloc_runs(struct kvec *runs, unsigned int most,
				    size_t least, size_t total);

/* Frees @count runs at once, as free_pages_exact() would one by one. */
void ashlar_home_free_runs(const struct kvec *runs, unsigned int count);

/*
 * Resizes a large block without holding its bytes twice. A block that moves is a
 * vmalloc area afterwards. Returns NULL, with the block untouched, on failure.
 */
void *ashlar_home_resize(void *block, size_t old_size, size_t new_size,
			 gfp_t gfp);

/* Frees a vmalloc area. Unlike vfree(), this never sleeps. */
void ashlar_home_vfree(void *start, size_t size);

/*
 * Maps zeroed pages straight from the system, through no lock that a signal or
 * interrupt handler could meet. A @shared mapping is inherited by children, and
 * costs nothing until it is touched. The kernel has no shared mappings.
 */
void *ashlar_home_map(size_t size, bool shared, gfp_t gfp);

/*
 * Unmaps all of a mapping. With @keep_mapping, it instead discards the whole
 * pages inside a part of a shared mapping, in every process that has it.
 */
void ashlar_home_unmap(void *start, size_t size, bool keep_mapping);

/*
 * Ends a trim in which the core has freed @freed bytes. Gives back the free pages
 * that the page allocator keeps, and returns the bytes that the system got.
 */
size_t ashlar_home_reclaim(size_t freed);

/* Adds what only the page allocator knows to ->mapped, ->resident and ->huge. */
void ashlar_home_footprint(struct ashlar_stats *stats);

/* Tells the page allocator that the limit is now @bytes, or none if that is 0. */
void ashlar_home_limit(size_t bytes);

/*
 * Ends each slow path that has taken or freed pages, with no lock held. User
 * space purges old free pages here, and updates the statistics file.
 */
void ashlar_home_publish(void);

enum ashlar_access {
	ASHLAR_ACCESS_OPEN,
	ASHLAR_ACCESS_FREED,
	ASHLAR_ACCESS_REDZONE,
};

/* Tells KASAN, ASan or Valgrind whether the program may touch a range. */
void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access);

#endif /* ASHLAR_CORE_HOME_H */

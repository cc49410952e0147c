/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * All that the core needs from its surroundings, beyond the kernel's API. Each
 * home (the module, user space, the freestanding library) implements these.
 */
#ifndef ASHLAR_CORE_HOME_H
#define ASHLAR_CORE_HOME_H

#include <linux/gfp.h>
#include <linux/types.h>

struct ashlar_arena;
struct ashlar_stats;
struct kvec;

/* Makes a positive errno known to the caller where there is a way to. */
void *ashlar_home_fail(int error);

/* Reports "@mistake at @address". User space aborts; the kernel returns. */
void ashlar_home_misuse(const char *mistake, const void *address);

/*
 * Whether the caller is a signal handler that has interrupted a slow path. It
 * can take no lock, so its frees are dropped and its allocations fail.
 */
bool ashlar_home_reentered(void);

/* Whether a CPU that has no heap, and only frees, should get one now. */
bool ashlar_home_wants_heap(void);

/* A memory barrier on every CPU, if ashlar_home_sync_cpu() needs one. */
bool ashlar_home_fence_cpus(void);

/*
 * Whether @cpu has left any section of its local lock that it was in before the
 * caller's last fence. Both calls need process context.
 */
bool ashlar_home_sync_cpu(unsigned int cpu);

/*
 * A home's <linux/local_lock.h> may also define ashlar_home_read_locked(): a
 * this_cpu_read() that gets the lock's flags too, and so is two instructions less.
 */

/* A home that has no use for these leaves them undefined. */
#ifndef ashlar_home_refuse
/* Says why a request fails: for these @flags, or if there are none, an NMI. */
#define ashlar_home_refuse(flags) ((void)(flags))
#endif
#ifndef ashlar_home_uncharged
/* Pages are being taken for a request with __GFP_ACCOUNT, and no cgroup pays. */
#define ashlar_home_uncharged() ((void)0)
#endif
#ifndef ashlar_home_inject_fault
/* Whether this allocation is to fail, for a test. */
#define ashlar_home_inject_fault(size, gfp) ((void)(size), (void)(gfp), false)
#endif
#ifndef ashlar_home_run_size
/* The page run to take for a block of @size, which is a whole number of pages. */
#define ashlar_home_run_size(size) (size)
#endif
#ifndef ashlar_home_resched
/* Lets other tasks run, in a long loop that may sleep. */
#define ashlar_home_resched() ((void)0)
#endif
#ifndef ashlar_home_lock_plain
/*
 * A call is plain if it is not in an NMI, and has nothing to wipe. A home may
 * say no to others too, if the rest can then have a cheaper form of local lock.
 */
#define ashlar_home_alloc_is_plain() (!in_nmi() && !want_init_on_alloc(0))
#define ashlar_home_free_is_plain() (!in_nmi() && !want_init_on_free())
#define ashlar_home_lock_plain local_lock_irqsave
#define ashlar_home_unlock_plain local_unlock_irqrestore
#endif
#ifndef ASHLAR_HOME_CUTS_RUNS
/* Whether runs of pages may be cut apart, and joined with their neighbours. */
#define ASHLAR_HOME_CUTS_RUNS true
#endif

/*
 * Takes pages for slabs, in up to @most runs of at least @least bytes each, and
 * up to @total bytes in all. Returns how many runs. Only if runs may be cut.
 */
unsigned int ashlar_home_alloc_runs(struct kvec *runs, unsigned int most,
				    size_t least, size_t total);

/* free_pages_exact() for each of @count runs. */
void ashlar_home_free_runs(const struct kvec *runs, unsigned int count);

/*
 * Resizes a page run or a vmalloc area without holding its bytes twice. What
 * moves is an area afterwards. Returns NULL, with the block untouched, if that
 * cannot be done.
 */
void *ashlar_home_resize(void *block, size_t old_size, size_t new_size,
			 gfp_t gfp);

/* vfree(), for a caller that must not sleep. */
void ashlar_home_vfree(void *start, size_t size);

/*
 * Zeroed pages straight from the system, through no lock that a signal or
 * interrupt handler could meet. Children inherit a @shared mapping, which
 * costs nothing until it is touched; the kernel has none.
 */
void *ashlar_home_map(size_t size, bool shared, gfp_t gfp);

/*
 * Gives back a whole mapping. With @keep_mapping, which is for shared ones,
 * gives back the whole pages inside a part of it, in all processes.
 */
void ashlar_home_unmap(void *start, size_t size, bool keep_mapping);

/* Whether there are shared mappings. */
extern const bool ashlar_home_shares;

/*
 * The core has freed @freed bytes of pages in a trim. Gives back whatever the
 * page allocator keeps, and returns the bytes that the system got.
 */
size_t ashlar_home_reclaim(size_t freed);

/* Corrects ->mapped, ->resident and ->huge, where they are not ->held and 0. */
void ashlar_home_footprint(struct ashlar_stats *stats);

/* The limit on the bytes held is now @bytes, or none if that is 0. */
void ashlar_home_limit(size_t bytes);

/* Ends each slow path that has changed the figures. No lock is held. */
void ashlar_home_publish(void);

/*
 * Fills in at most @max frames of the caller's stack, innermost first, none of
 * them 0. Returns how many, or -1 if it is itself what is allocating. No lock
 * is held.
 */
int ashlar_home_stack_trace(u64 *frames, unsigned int max);

/* Extends the table of stacks if it can, under a spinlock. Returns its size. */
size_t ashlar_home_stacks_grow(size_t size);

enum ashlar_access {
	ASHLAR_ACCESS_OPEN,
	ASHLAR_ACCESS_FREED,
	ASHLAR_ACCESS_REDZONE,
};

/* Tells KASAN, ASan or Valgrind who may touch a range. See shadow.h. */
void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access);

/* For debug builds: Valgrind watches even code that is not instrumented. */
unsigned long ashlar_home_peek(const unsigned long *word);
void ashlar_home_poke(unsigned long *word, unsigned long value);

/*
 * For arenas alone. A chunk is private memory, as from ashlar_home_map(), but
 * there may be millions of them and they need not be zeroed.
 */
void *ashlar_home_chunk_map(size_t size, gfp_t gfp);
void ashlar_home_chunk_unmap(void *start, size_t size);
/* Adds a range to those where a leak checker seeks pointers, or removes it. */
void ashlar_home_roots(const void *start, size_t size, bool add);
bool ashlar_home_seeks_leaks(void);
/* Whether there are savable arenas, and so the next two do anything. */
extern const bool ashlar_home_saves;
/* Maps zeroed memory where it can grow, and other processes have nothing. */
void *ashlar_home_place(size_t size);
/* Resizes that where it is, with zeroes. It can always shrink, also to nothing. */
bool ashlar_home_move_end(void *start, size_t old_size, size_t new_size);

/*
 * What arenas need from the rest of the core: base/limit.c and arena/registry.c
 * have these. The freestanding library has arenas alone, and brings its own.
 */
/* Returns false, and charges nothing, if that would pass the limit. */
bool ashlar_charge(size_t bytes);
/* Follows each charge: the bytes are held if @memory was had. Returns it. */
void *ashlar_settle(size_t bytes, void *memory);
void ashlar_uncharge(size_t bytes);
void *ashlar_arena_host_alloc(size_t size, gfp_t gfp);
void ashlar_arena_host_free(void *start, size_t size);
bool ashlar_arena_host_add(struct ashlar_arena *arena, const char *name);
void ashlar_arena_host_remove(struct ashlar_arena *arena);
/* The arena has mapped or unmapped memory that is not the heap's. */
void ashlar_arena_host_mapped(struct ashlar_arena *arena, void *start,
			      size_t size);
void ashlar_arena_host_unmapped(struct ashlar_arena *arena, void *start,
				size_t size);
/* Returns once no report can be looking at a chunk that has been unlinked. */
void ashlar_arena_host_sync(void);
/* Returns the number of shared arenas, and their address space in @bytes. */
size_t ashlar_arena_host_shared(size_t *bytes);
/* Shows this process's leak checker a shared arena's first @size bytes. */
void ashlar_arena_host_roots(struct ashlar_arena *arena, size_t size);

#endif /* ASHLAR_CORE_HOME_H */

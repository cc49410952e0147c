// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The libraries need libc alone, so they use the unwinder that the program has
 * linked, or else load one when sampling starts.
 */
#include <limits.h>
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <signal.h>

#include "../home/stacks.h"
#include "../kernel/os/os.h"
#include "last-walk.h"
#include "linked.h"
#include "loaded.h"
#include "loader.h"
#include "unwind.h"

/* All of libgcc's code that keeps registered tables is this near to its search. */
#define REGISTRY_BEFORE SZ_16K
#define REGISTRY_AFTER SZ_4K

/* A program may have a handler for a stack that overflows. */
#define FAULTS (1ULL << (SIGSEGV - 1) | 1ULL << (SIGBUS - 1))

/* In ns. A thread that waits for a fork may hold a lock that the fork needs. */
#define LONGEST_WAIT 100000000

static struct unwinder unwinder;
static struct code_range own_code;
static bool stopped;

static atomic_t nr_inside, nr_forks;
/* The handler of a fault may fork or exit while its own thread is inside. */
static __thread int inside;

struct walk {
	u64 *frames;
	unsigned int depth, max;
	struct last_walk *last;
};

static void load_unwinder(void)
{
	static const char *const names[] = { "libgcc_s.so.1",
					     "libunwind.so.1" };
	/* A reference to it would make every static link with glibc warn. */
	void *(*open_library)(const char *name, int flags) =
		loader_symbol(RTLD_DEFAULT, "dlopen");
	void *library = NULL;

	for (size_t i = 0; open_library && !library && i < ARRAY_SIZE(names);
	     i++)
		library = open_library(names[i], RTLD_NOW);
	if (!library)
		return;
	unwinder.backtrace = loader_symbol(library, "_Unwind_Backtrace");
	unwinder.get_ip = loader_symbol(library, "_Unwind_GetIPInfo");
	unwinder.get_cfa = loader_symbol(library, "_Unwind_GetCFA");
	unwinder.find_fde = loader_symbol(library, "_Unwind_Find_FDE");
	unwinder.registry =
		loader_symbol(library, "__register_frame_info_bases");
}

static bool have_unwinder(void)
{
	return unwinder.backtrace && unwinder.get_ip && unwinder.get_cfa &&
	       unwinder.find_fde;
}

void unwind_init(void)
{
	struct loaded library;

	last_walk_init();
	if (find_linked)
		find_linked(&unwinder, &own_code);
	else if (ashlar_loaded_find((uintptr_t)unwind, &library))
		own_code = (struct code_range){ library.start, library.size };
	if (!have_unwinder())
		load_unwinder();
	if (have_unwinder())
		return;
	os_warn("ASHLAR_STACKS: no unwinder, so stacks end at malloc's caller; %s",
		have_loader() ? "install libgcc_s.so.1" :
				"link with " UNWINDER_FLAGS);
}

static void leave(void)
{
	atomic_dec_return(&nr_inside);
	WRITE_ONCE(inside, 0);
	/* Ordered after the count; pairs with unwind_pause(). */
	if (__atomic_load_n(&nr_forks.counter, __ATOMIC_SEQ_CST))
		os_wake(&nr_inside.counter, INT_MAX);
}

static bool try_enter(void)
{
	WRITE_ONCE(inside, 1);
	atomic_inc_return(&nr_inside);
	/* Ordered after the count; pairs with unwind_pause(). */
	if (!__atomic_load_n(&nr_forks.counter, __ATOMIC_SEQ_CST))
		return true;
	leave();
	return false;
}

static bool enter(void)
{
	static const struct timespec timeout = { .tv_nsec = LONGEST_WAIT };
	uint64_t deadline = os_time() + LONGEST_WAIT;

	while (!try_enter()) {
		if (os_time() >= deadline)
			return false;
		os_wait(&nr_forks.counter, atomic_read(&nr_forks) ?: 1,
			&timeout);
	}
	return true;
}

void unwind_pause(void)
{
	int count;

	atomic_inc_return(&nr_forks);
	while ((count = atomic_add_return(0, &nr_inside)) > inside)
		os_wait(&nr_inside.counter, count, NULL);
}

void unwind_resume(void)
{
	atomic_dec_return(&nr_forks);
	os_wake(&nr_forks.counter, INT_MAX);
}

void unwind_resume_in_child(void)
{
	atomic_set(&nr_inside, inside);
	atomic_set(&nr_forks, 0);
}

/* exit() takes a static program's tables away, and libgcc aborts without them. */
void unwind_exit(void)
{
	if (have_loader() || !unwinder.registry)
		return;
	WRITE_ONCE(stopped, true);
	unwind_pause();
	unwind_resume();
}

static int take_frame(void *context, void *argument)
{
	struct walk *walk = argument;
	unsigned int known = 0;
	int exact = 0;
	uintptr_t address = unwinder.get_ip(context, &exact);

	if (!address)
		return UNWIND_STOP;
	if (!walk->depth && address - own_code.start < own_code.size)
		return UNWIND_CONTINUE;
	if (walk->last)
		known = last_walk_step(walk->last, unwinder.get_cfa(context),
				       exact ? 0 : address,
				       walk->frames + walk->depth,
				       walk->max - walk->depth);
	walk->depth += known;
	if (known)
		return UNWIND_STOP;
	/* A return address may be on the next line, or in the next function. */
	walk->frames[walk->depth++] = address - !exact;
	return walk->depth < walk->max ? UNWIND_CONTINUE : UNWIND_STOP;
}

/* libgcc sorts the tables of a JIT or a static program under its own lock. */
static bool unwinder_is_allocating(void)
{
	uintptr_t caller = (uintptr_t)ashlar_malloc_caller;

	return unwinder.registry &&
	       caller - (uintptr_t)unwinder.find_fde + REGISTRY_BEFORE <
		       REGISTRY_BEFORE + REGISTRY_AFTER;
}

/*
 * libgcc aborts if it has no table for itself: in a static program that was linked
 * without an index of them, unless a constructor has registered them.
 */
static bool unwinder_has_tables(void)
{
	void *bases[3];

	return unwinder.find_fde((char *)unwinder.backtrace + 1, bases);
}

unsigned int unwind(u64 *frames, unsigned int max)
{
	struct walk walk = { .frames = frames, .max = max };
	u64 signals;

	if (!have_unwinder() || unwinder_is_allocating())
		return 0;
	/* A handler could fork, or jump away, and leave the count wrong for good. */
	signals = os_block_signals(~FAULTS);
	if (enter()) {
		walk.last = last_walk_take();
		if (!READ_ONCE(stopped) && unwinder_has_tables())
			unwinder.backtrace(take_frame, &walk);
		if (walk.last)
			last_walk_release(walk.last, walk.depth < max);
		leave();
	}
	os_set_signal_mask(signals);
	return walk.depth;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts what the threads of a program share inside Ashlar. The linker sends the
 * allocator's locks and system calls here. At exit, one line of JSON is appended
 * to the file that $SHARING_REPORT names.
 */
#include <linux/cache.h>
#include <linux/kernel.h>
#include <linux/spinlock.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../kernel/os/os.h"

#define MAX_LOCKS 256
#define MAX_DEPTH 8

/* A longer hold of a spinlock is its thread being preempted. */
#define MAX_HOLD_NS 20000

static struct lock_figures {
	spinlock_t *lock;
	atomic_long_t count;
	atomic_long_t held_ns;
} locks[MAX_LOCKS];

/* The calls that take the kernel's mmap_lock for writing. */
static atomic_long_t mapping_calls, mapping_ns;
static atomic_long_t fences;

static __thread u64 taken_at[MAX_DEPTH];
static __thread unsigned int depth;

static u64 now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static struct lock_figures *figures_of(spinlock_t *lock)
{
	size_t slot = (unsigned long)lock / L1_CACHE_BYTES;

	for (;; slot++) {
		struct lock_figures *figures = &locks[slot % MAX_LOCKS];

		if ((READ_ONCE(figures->lock)			 ?:
			     cmpxchg(&figures->lock, NULL, lock) ?:
								   lock) == lock)
			return figures;
	}
}

/* Declares real_NAME(), and begins the function that stands in for NAME(). */
#define WRAP(type, name, parameters)                          \
	type real_##name parameters __asm__("__real_" #name); \
	type wrap_##name parameters __asm__("__wrap_" #name); \
	type wrap_##name parameters

WRAP(void, spin_lock, (spinlock_t * lock))
{
	real_spin_lock(lock);
	taken_at[depth++] = now_ns();
}

WRAP(void, spin_unlock, (spinlock_t * lock))
{
	u64 held = now_ns() - taken_at[--depth];
	struct lock_figures *figures = figures_of(lock);

	real_spin_unlock(lock);
	atomic_long_inc(&figures->count);
	atomic_long_add(min_t(u64, held, MAX_HOLD_NS), &figures->held_ns);
}

static void count_mapping(u64 start)
{
	atomic_long_inc(&mapping_calls);
	atomic_long_add(os_thread_time() - start, &mapping_ns);
}

WRAP(void *, os_map, (void *hint, size_t size))
{
	u64 start = os_thread_time();
	void *mapping = real_os_map(hint, size);

	count_mapping(start);
	return mapping;
}

WRAP(bool, os_try_unmap, (void *mapping, size_t size))
{
	u64 start = os_thread_time();
	bool done = real_os_try_unmap(mapping, size);

	count_mapping(start);
	return done;
}

WRAP(bool, os_advise_huge, (void *mapping, size_t size, bool huge))
{
	u64 start = os_thread_time();
	bool done = real_os_advise_huge(mapping, size, huge);

	count_mapping(start);
	return done;
}

WRAP(bool, os_fence_threads, (void))
{
	atomic_long_inc(&fences);
	return real_os_fence_threads();
}

static __attribute__((__destructor__)) void report(void)
{
	const char *path = getenv("SHARING_REPORT");
	FILE *file = path ? fopen(path, "a") : NULL;
	const char *comma = "";

	if (!file)
		return;
	fprintf(file,
		"{\"cpu_ns\": %llu, \"mapping_calls\": %ld, \"mapping_ns\": %ld, \"fences\": %ld, \"locks\": [",
		(unsigned long long)os_process_time(),
		atomic_long_read(&mapping_calls), atomic_long_read(&mapping_ns),
		atomic_long_read(&fences));
	for (size_t i = 0; i < MAX_LOCKS; i++) {
		if (!locks[i].lock)
			continue;
		fprintf(file, "%s[%ld, %ld]", comma,
			atomic_long_read(&locks[i].count),
			atomic_long_read(&locks[i].held_ns));
		comma = ", ";
	}
	fputs("]}\n", file);
	fclose(file);
}

/* lld and mold leave this way, and run no destructor. */
__attribute__((__visibility__("default"))) void _exit(int status)
{
	report();
	_Exit(status);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Counts what the threads of a program share inside Ashlar. The linker sends the
 * allocator's locks and system calls here. At exit, one line of JSON is appended
 * to the file that $SHARING_REPORT names.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../shim/kernel/os/os.h"
#include "sharing.h"

#define MAX_LOCKS 256
#define MAX_DEPTH 8

/* A longer hold of a spinlock is its thread being preempted. */
#define MAX_HOLD_NS 20000

static struct lock_figures {
	void *_Atomic lock;
	atomic_long count;
	atomic_long held_ns;
} locks[MAX_LOCKS];

/* The calls that take the kernel's mmap_lock for writing. */
static atomic_long mapping_calls, mapping_ns;
static atomic_long fences;

static __thread uint64_t taken_at[MAX_DEPTH];
static __thread unsigned int depth;

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static struct lock_figures *figures_of(void *lock)
{
	for (size_t slot = (uintptr_t)lock / sizeof(long);; slot++) {
		struct lock_figures *figures = &locks[slot % MAX_LOCKS];
		void *found = NULL;

		if (atomic_compare_exchange_strong(&figures->lock, &found,
						   lock) ||
		    found == lock)
			return figures;
	}
}

void timed_lock(void *lock)
{
	real_lock(lock);
	taken_at[depth++] = now_ns();
}

void timed_unlock(void *lock)
{
	uint64_t held = now_ns() - taken_at[--depth];
	struct lock_figures *figures = figures_of(lock);

	real_unlock(lock);
	figures->count++;
	figures->held_ns += held < MAX_HOLD_NS ? held : MAX_HOLD_NS;
}

static void count_mapping(uint64_t start)
{
	mapping_calls++;
	mapping_ns += os_thread_time() - start;
}

void *timed_map(void *hint, size_t size)
{
	uint64_t start = os_thread_time();
	void *mapping = real_map(hint, size);

	count_mapping(start);
	return mapping;
}

bool timed_unmap(void *mapping, size_t size)
{
	uint64_t start = os_thread_time();
	bool done = real_unmap(mapping, size);

	count_mapping(start);
	return done;
}

bool timed_advise(void *mapping, size_t size, bool huge)
{
	uint64_t start = os_thread_time();
	bool done = real_advise(mapping, size, huge);

	count_mapping(start);
	return done;
}

bool counted_fence(void)
{
	fences++;
	return real_fence();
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
		atomic_load(&mapping_calls), atomic_load(&mapping_ns),
		atomic_load(&fences));
	for (size_t i = 0; i < MAX_LOCKS; i++) {
		if (!locks[i].lock)
			continue;
		fprintf(file, "%s[%ld, %ld]", comma,
			atomic_load(&locks[i].count),
			atomic_load(&locks[i].held_ns));
		comma = ", ";
	}
	fputs("]}\n", file);
	fclose(file);
}

/* lld and mold leave by these, and run no destructor. */
__attribute__((__visibility__("default"))) void _exit(int status)
{
	report();
	for (;;)
		syscall(SYS_exit_group, status);
}

__attribute__((__visibility__("default"))) void _Exit(int status)
{
	_exit(status);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Preloaded in front of an allocator, this prints each call that is the slowest
 * so far. It counts the thread's CPU time, so being preempted costs nothing.
 * That clock takes a system call, so it is read only once in RESOLUTION_NS.
 */
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define RESOLUTION_NS 100000
/* Faulting in this much takes about 10 ms, so such calls are left out. */
#define EXEMPT_BYTES (16 << 20)

/* The allocator's own functions. */
static struct {
	typeof(malloc) *malloc;
	typeof(calloc) *calloc;
	typeof(realloc) *realloc;
	typeof(aligned_alloc) *aligned_alloc;
	typeof(posix_memalign) *posix_memalign;
	typeof(free) *free;
} next;

static __thread long long checked_wall, checked_cpu;
static long long slowest = RESOLUTION_NS;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* All in the first call: later, dlsym() may have an error message to free. */
static void find_allocator(void)
{
	next.malloc = dlsym(RTLD_NEXT, "malloc");
	next.calloc = dlsym(RTLD_NEXT, "calloc");
	next.realloc = dlsym(RTLD_NEXT, "realloc");
	next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
	next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
	next.free = dlsym(RTLD_NEXT, "free");
}

static long long start(void)
{
	long long wall;

	if (!next.free)
		find_allocator();
	wall = now(CLOCK_MONOTONIC);
	if (wall - checked_wall < RESOLUTION_NS)
		return wall;
	checked_cpu = now(CLOCK_THREAD_CPUTIME_ID);
	checked_wall = now(CLOCK_MONOTONIC);
	return checked_wall;
}

static void stop(long long started, const char *call, size_t size)
{
	long long record = __atomic_load_n(&slowest, __ATOMIC_RELAXED);
	long long took = now(CLOCK_MONOTONIC) - started, cpu;
	char line[96];
	int length;

	if (took <= record || size >= EXEMPT_BYTES)
		return;
	cpu = now(CLOCK_THREAD_CPUTIME_ID) - checked_cpu;
	if (cpu < took)
		took = cpu;
	if (took <= record)
		return;
	/* A lost race lowers the record, which only costs another line. */
	__atomic_store_n(&slowest, took, __ATOMIC_RELAXED);
	length = sprintf(line, "latency: %lld us in %s of %zu bytes\n",
			 took / 1000, call, size);
	if (write(STDERR_FILENO, line, length) < 0)
		_exit(2);
}

#define TIMED(name, size, ...)                               \
	({                                                   \
		long long started = start();                 \
		__auto_type result = next.name(__VA_ARGS__); \
		stop(started, #name, size);                  \
		result;                                      \
	})

void *malloc(size_t size)
{
	return TIMED(malloc, size, size);
}

void *calloc(size_t count, size_t size)
{
	return TIMED(calloc, count * size, count, size);
}

void *realloc(void *block, size_t size)
{
	size_t old = malloc_usable_size(block);

	return TIMED(realloc, old > size ? old : size, block, size);
}

void *aligned_alloc(size_t align, size_t size)
{
	return TIMED(aligned_alloc, size, align, size);
}

int posix_memalign(void **block, size_t align, size_t size)
{
	return TIMED(posix_memalign, size, block, align, size);
}

void free(void *block)
{
	size_t size = malloc_usable_size(block);
	long long started = start();

	next.free(block);
	stop(started, "free", size);
}

/* An allocator's own new and delete would go past the functions above. */
static void *new_block(size_t size)
{
	void *block = malloc(size);

	if (!block)
		abort();
	return block;
}

static void *new_aligned(size_t size, size_t align)
{
	void *block = aligned_alloc(align, size);

	if (!block)
		abort();
	return block;
}

static void delete_block(void *block)
{
	free(block);
}

#define ALIAS(target) __attribute__((__alias__(#target)))

extern typeof(new_block) _Znwm ALIAS(new_block);
extern typeof(new_block) _Znam ALIAS(new_block);
extern typeof(new_aligned) _ZnwmSt11align_val_t ALIAS(new_aligned);
extern typeof(new_aligned) _ZnamSt11align_val_t ALIAS(new_aligned);
extern typeof(delete_block) _ZdlPv ALIAS(delete_block);
extern typeof(delete_block) _ZdaPv ALIAS(delete_block);
extern typeof(delete_block) _ZdlPvm ALIAS(delete_block);
extern typeof(delete_block) _ZdaPvm ALIAS(delete_block);
extern typeof(delete_block) _ZdlPvSt11align_val_t ALIAS(delete_block);
extern typeof(delete_block) _ZdaPvSt11align_val_t ALIAS(delete_block);
extern typeof(delete_block) _ZdlPvmSt11align_val_t ALIAS(delete_block);
extern typeof(delete_block) _ZdaPvmSt11align_val_t ALIAS(delete_block);

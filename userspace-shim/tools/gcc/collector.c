// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * libashlar-gcc.so: huge pages for gcc's garbage collector.
 *
 * gcc keeps most of its memory in 2 MiB mappings of its own, which no malloc
 * sees. "ashlar run" preloads this library to align those and back them with
 * huge pages. gcc gets what it asked for, zeroed private memory; every other
 * call, and every call of any other program, goes to the kernel unchanged.
 */

/* It would rename mmap(), and both of its names are defined here. */
#undef _FILE_OFFSET_BITS

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../../kernel/os/word.h"

/* Elsewhere the system call takes other arguments, and the library is empty. */
#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

#define CHUNK ((size_t)2 << 20)
#define CHUNK_PROT (PROT_READ | PROT_WRITE)
#define CHUNK_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS)

/* A small compile fills no more than these, and would only gain in size. */
#define SMALL_CHUNKS 2

/*
 * Huge faults go on an account, as the allocator's do in kernel/hugepage.c. Small
 * pages cost about this for a chunk: a faster fault earns, a slower one spends.
 */
#define BREAK_EVEN_NS 1200000

/* 1% of CPU time: with the allocator's own overdraft, still less than it saves. */
#define OVERDRAFT_SHARE 100

static enum {
	UNTOUCHED,
	ON_ACCOUNT,
	ALWAYS
} policy;
static unsigned long chunks;
static int64_t balance_ns;

static void *kernel_mmap(void *address, size_t size, int prot, int flags,
			 int fd, off_t offset)
{
	return (void *)syscall(SYS_mmap, address, size, (long)prot, (long)flags,
			       (long)fd, offset);
}

static int64_t cpu_time_ns(void)
{
	struct timespec t;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
	return t.tv_sec * 1000000000 + t.tv_nsec;
}

static bool wants_huge_page(void)
{
	if (policy == ALWAYS)
		return true;
	if (__atomic_add_fetch(&chunks, 1, __ATOMIC_RELAXED) <= SMALL_CHUNKS)
		return false;
	return -__atomic_load_n(&balance_ns, __ATOMIC_RELAXED) <=
	       cpu_time_ns() / OVERDRAFT_SHARE;
}

/* Takes the fault now, to see what it costs. gcc is about to take it anyway. */
static void fault_in(char *chunk)
{
	int64_t start = cpu_time_ns();

	*(volatile char *)chunk = 0;
	__atomic_fetch_add(&balance_ns, BREAK_EVEN_NS - (cpu_time_ns() - start),
			   __ATOMIC_RELAXED);
}

static void *map_huge_chunk(void)
{
	char *area =
		kernel_mmap(NULL, 2 * CHUNK, CHUNK_PROT, CHUNK_FLAGS, -1, 0);
	size_t before = CHUNK - (uintptr_t)area % CHUNK;
	char *chunk;

	if (area == MAP_FAILED)
		return NULL;
	/* The highest place, so that the next chunk adjoins this one. */
	chunk = area + before;
	munmap(area, before);
	if (before < CHUNK)
		munmap(chunk + CHUNK, CHUNK - before);
	if (!madvise(chunk, CHUNK, MADV_HUGEPAGE))
		fault_in(chunk);
	return chunk;
}

void *mmap(void *address, size_t size, int prot, int flags, int fd,
	   off_t offset)
{
	if (policy && !address && size == CHUNK && prot == CHUNK_PROT &&
	    flags == CHUNK_FLAGS && wants_huge_page()) {
		int saved_errno = errno;
		void *chunk = map_huge_chunk();

		errno = saved_errno;
		if (chunk)
			return chunk;
	}
	return kernel_mmap(address, size, prot, flags, fd, offset);
}

#ifdef __GLIBC__
__typeof__(mmap) mmap64 __attribute__((__alias__("mmap")));
#endif

__attribute__((__constructor__)) static void choose_policy(void)
{
	static const char *const compilers[] = { "cc1", "cc1plus", "f951",
						 "lto1" };
	const char *setting = secure_getenv("ASHLAR_HUGEPAGES") ?: "";

	for (size_t i = 0; i < sizeof(compilers) / sizeof(*compilers); i++) {
		if (strcmp(program_invocation_short_name, compilers[i]))
			continue;
		if (says_word(setting, "always"))
			policy = ALWAYS;
		else if (!says_word(setting, "never"))
			policy = ON_ACCOUNT;
	}
}

#endif

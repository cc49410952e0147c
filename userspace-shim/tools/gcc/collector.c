// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * libashlar-gcc.so: huge pages for gcc's garbage collector.
 *
 * gcc keeps most of its memory in mappings of 512 pages, which no malloc
 * sees. "ashlar run" preloads this library to align those and back them with
 * huge pages. gcc gets what it asked for, zeroed private memory; every other
 * call, and every call of any other program, goes to the kernel unchanged.
 *
 * With ASHLAR_LIMIT or ASHLAR_STATS, the allocator is also told how large that
 * heap is, and may refuse to let it grow.
 */

/* It would rename mmap(), and both of its names are defined here. */
#undef _FILE_OFFSET_BITS

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../shim/kernel/mm/price.h"
#include "../../shim/kernel/os/errno.h"
#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/os/syscall.h"
#include "../../lib/libc/mapped.h"
#include "ranges.h"

#pragma weak ashlar_mapped

/* Elsewhere the system call takes other arguments, and the library is empty. */
#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))

/* gcc's GGC_QUIRE_SIZE. */
#define CHUNK (512 * os_page_size())
#define CHUNK_PROT (PROT_READ | PROT_WRITE)
#define CHUNK_FLAGS (MAP_PRIVATE | MAP_ANONYMOUS)

/* For any other program it stays so. */
static enum hugepage_mode mode = HUGEPAGES_NEVER;

/* Set only in gcc, which has one thread. */
static bool (*tell_allocator)(size_t collected);
static struct ranges collected;

static void *kernel_mmap(void *address, size_t size, int prot, int flags,
			 int fd, off_t offset)
{
	return (void *)with_errno(raw_syscall(SYS_mmap, (long)address, size,
					      prot, flags, fd, offset));
}

static void *map_aligned_chunk(void)
{
	char *area = kernel_mmap(NULL, CHUNK + PAGEBLOCK_SIZE, CHUNK_PROT,
				 CHUNK_FLAGS, -1, 0);
	size_t before = PAGEBLOCK_SIZE - (uintptr_t)area % PAGEBLOCK_SIZE;
	char *chunk;

	if (area == MAP_FAILED)
		return NULL;
	/* The highest place, so that the next chunk adjoins this one. */
	chunk = area + before;
	os_unmap(area, before);
	if (before < PAGEBLOCK_SIZE)
		os_unmap(chunk + CHUNK, PAGEBLOCK_SIZE - before);
	return chunk;
}

/* The collector fills its chunks in turn, so they are treated as slabs are. */
static void back_chunk(char *chunk)
{
	if (os_advise_huge(chunk, CHUNK, true) && mode == HUGEPAGES_AUTO)
		hugepages_price(chunk, CHUNK, chunk);
}

static void *map(void *address, size_t size, int prot, int flags, int fd,
		 off_t offset)
{
	if (mode != HUGEPAGES_NEVER && !address && size == CHUNK &&
	    prot == CHUNK_PROT && flags == CHUNK_FLAGS) {
		int saved_errno = errno;
		void *chunk = map_aligned_chunk();

		errno = saved_errno;
		if (chunk) {
			back_chunk(chunk);
			return chunk;
		}
	}
	return kernel_mmap(address, size, prot, flags, fd, offset);
}

void *mmap(void *address, size_t size, int prot, int flags, int fd,
	   off_t offset)
{
	bool counts = tell_allocator && !address && prot == CHUNK_PROT &&
		      flags == CHUNK_FLAGS && size <= LONG_MAX;
	void *start;

	if (counts && !tell_allocator(collected.bytes + size))
		return MAP_FAILED;
	start = map(address, size, prot, flags, fd, offset);
	if (counts && start != MAP_FAILED)
		ranges_add(&collected, (uintptr_t)start, size);
	else if (counts)
		tell_allocator(collected.bytes);
	return start;
}

int munmap(void *start, size_t size)
{
	int result = with_errno(
		raw_syscall(SYS_munmap, (long)start, size, 0, 0, 0, 0));

	if (tell_allocator && !result) {
		ranges_remove(&collected, (uintptr_t)start, size);
		tell_allocator(collected.bytes);
	}
	return result;
}

#ifdef __GLIBC__
__typeof__(mmap) mmap64 __attribute__((__alias__("mmap")));
#endif

__attribute__((__constructor__)) static void choose_policy(void)
{
	static const char *const compilers[] = { "cc1", "cc1plus", "f951",
						 "lto1" };

	for (size_t i = 0; i < sizeof(compilers) / sizeof(*compilers); i++) {
		if (strcmp(program_invocation_short_name, compilers[i]))
			continue;
		if (secure_getenv("ASHLAR_LIMIT") ||
		    secure_getenv("ASHLAR_STATS"))
			tell_allocator = ashlar_mapped;
		mode = HUGEPAGES_AUTO;
		hugepage_parse_mode(secure_getenv("ASHLAR_HUGEPAGES") ?: "",
				    &mode);
	}
}

#endif

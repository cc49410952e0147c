// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The home of arenas that have no libc, heap, statistics or limit to share.
 * It has no variables, so it can run where there is no .data or .bss.
 */
#include <linux/align.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include <core/arena/host.h>
#include "../kernel/os/syscall.h"

/* Without libc the page size is unknown, but it divides this. */
#define LARGEST_PAGE SZ_64K

void *ashlar_home_fail(int error)
{
	return NULL;
}

static void say(const char *text)
{
	raw_syscall(SYS_write, STDERR_FILENO, (long)text, strlen(text), 0, 0,
		    0);
}

void ashlar_home_misuse(const char *mistake, const void *address)
{
	say("ashlar: ");
	say(mistake);
	say("\n");
	__builtin_trap();
}

void *ashlar_home_map(size_t size, bool shared, gfp_t gfp)
{
	long flags = shared ? MAP_SHARED | MAP_NORESERVE : MAP_PRIVATE;
	long start = raw_syscall(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
				 flags | MAP_ANONYMOUS, -1, 0);

	if (start < 0)
		return NULL;
	/* Dumping core would bring every page of it into being. */
	if (shared)
		raw_syscall(SYS_madvise, start, size, MADV_DONTDUMP, 0, 0, 0);
	return (void *)start;
}

/*
 * The kernel refuses a start inside a page, which finds the first whole one.
 * It rounds the end up, which is harmless: the arena has nothing above it.
 */
static void discard(void *start, size_t size)
{
	unsigned long end = (unsigned long)start + size, first;

	for (size_t page = SZ_4K; page <= LARGEST_PAGE; page *= 4) {
		first = ALIGN((unsigned long)start, page);
		if (first >= end ||
		    !raw_syscall(SYS_madvise, first, end - first, MADV_REMOVE,
				 0, 0, 0))
			return;
	}
}

void ashlar_home_unmap(void *start, size_t size, bool keep_mapping)
{
	if (keep_mapping)
		discard(start, size);
	/* At the limit on mappings, at least the pages can go back. */
	else if (raw_syscall(SYS_munmap, (long)start, size, 0, 0, 0, 0))
		raw_syscall(SYS_madvise, (long)start, size, MADV_DONTNEED, 0, 0,
			    0);
}

void *ashlar_home_chunk_map(size_t size, gfp_t gfp)
{
	return ashlar_home_map(size, false, gfp);
}

void ashlar_home_chunk_unmap(void *start, size_t size)
{
	ashlar_home_unmap(start, size, false);
}

bool ashlar_home_roots(const void *start, size_t size, bool add)
{
	return false;
}

void *ashlar_home_resize_range(void *start, size_t old_size, size_t new_size)
{
	return NULL;
}

void ashlar_home_publish(void)
{
}

void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access)
{
}

bool ashlar_charge(size_t bytes)
{
	return true;
}

void *ashlar_settle(size_t bytes, void *memory)
{
	return memory;
}

void ashlar_uncharge(size_t bytes)
{
}

/* If the kernel refuses, the randomised addresses have to do. */
u64 get_random_u64(void)
{
	u64 value = (u64)&value << 20 ^ (u64)__builtin_return_address(0);

	raw_syscall(SYS_getrandom, (long)&value, sizeof(value), GRND_NONBLOCK,
		    0, 0, 0);
	return value;
}

void *ashlar_arena_host_alloc(size_t size, gfp_t gfp)
{
	return ashlar_home_map(size, false, gfp);
}

void ashlar_arena_host_free(void *start, size_t size)
{
	ashlar_home_unmap(start, size, false);
}

bool ashlar_arena_host_add(struct ashlar_arena *arena, const char *name)
{
	return true;
}

void ashlar_arena_host_remove(struct ashlar_arena *arena)
{
}

void ashlar_arena_host_mapped(struct ashlar_arena *arena, void *start,
			      size_t size)
{
}

void ashlar_arena_host_unmapped(struct ashlar_arena *arena, void *start,
				size_t size)
{
}

void ashlar_arena_host_sync(void)
{
}

size_t ashlar_arena_host_shared(size_t *bytes)
{
	*bytes = 0;
	return 0;
}

void ashlar_arena_host_roots(struct ashlar_arena *arena, size_t size)
{
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Takes the place of kernel/os/os.c: the same code, on a system that has the
 * traits that $STAND_IN lists.
 *
 *   16k, 64k       larger pages; a call with a misaligned address is fatal
 *   39-bit         512 GiB of address space
 *   no-hints       mmap() pays no attention to the address it is given
 *   strict         200 MiB can be mapped, touched or not
 *   no-madvise     madvise() is refused
 *   no-lazy        madvise() does not know MADV_FREE
 *   fake-madvise   madvise() succeeds and does nothing
 *   no-extras      mremap(), membarrier() and getrandom() do not exist
 *   move-refused   mremap() fails to move a mapping, and changes nothing
 *   move-unmaps    it fails after it has unmapped the target, and with
 *   intruder         another thread maps something there at once
 *   thp-always     new mappings get huge pages unless told otherwise
 *   fast-clock     time passes twenty times as fast, in timeouts too
 *   stopped-clock  time passes only when a case says so
 *   priced         CPU time is made up: the process has had none, and a huge
 *                  page costs a tenth of its small pages, unless
 *   cold-huge        it costs four times what they do
 *
 * On every system, a call that changes mappings under a spinlock is fatal.
 */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../../shim/kernel/os/syscall.h"
#include "../../shim/kernel/os/vdso.h"
#include "stand-in.h"

#define SPEED_UP 20
#define SECOND 1000000000L

#define STRICT_LIMIT (200L << 20)
#define NARROW_TOP (1UL << 39)
#define NARROW_STEP (64UL << 20)

/* Nanoseconds for a block of small pages, and the share that a trial takes. */
#define SMALL_PRICE 1000000
#define TRIALS_PER_BLOCK 32

struct stand_in stand_in;

static __thread volatile sig_atomic_t locks_held;
static atomic_long committed;
static __thread bool mapped_since_reading;

static bool has(const char *trait)
{
	const char *traits = getenv("STAND_IN");

	if (!traits)
		abort();
	return strstr(traits, trait);
}

static void interruption_point(void)
{
	int held = locks_held;

	if (!pthread_equal(pthread_self(), stand_in.interrupted) ||
	    --stand_in.interrupt_in)
		return;
	/* A handler cannot help what its thread holds. */
	locks_held = 0;
	raise(SIGPROF);
	locks_held = held;
}

/* The linker sends the allocator's calls here. */
void real_lock(void *lock) __asm__("__real_spin_lock");
void real_unlock(void *lock) __asm__("__real_spin_unlock");
void watched_lock(void *lock) __asm__("__wrap_spin_lock");
void watched_unlock(void *lock) __asm__("__wrap_spin_unlock");

void watched_lock(void *lock)
{
	interruption_point();
	real_lock(lock);
	interruption_point();
	locks_held++;
	stand_in.locks++;
}

void watched_unlock(void *lock)
{
	locks_held--;
	interruption_point();
	real_unlock(lock);
	interruption_point();
}

void real_mutex_lock(void *mutex) __asm__("__real_mutex_lock");
void watched_mutex_lock(void *mutex) __asm__("__wrap_mutex_lock");

void watched_mutex_lock(void *mutex)
{
	real_mutex_lock(mutex);
	interruption_point();
	stand_in.locks++;
}

static int stand_in_page_size(void)
{
	return has("64k") ? 65536 : has("16k") ? 16384 : getpagesize();
}

static long round_to_pages(long size)
{
	return (size + stand_in_page_size() - 1) & -(long)stand_in_page_size();
}

static long page_address(long address)
{
	if (address % stand_in_page_size())
		abort();
	return address;
}

static long refuse(int error)
{
	errno = error;
	return -1;
}

static bool commit(long size)
{
	if (!has("strict"))
		return true;
	if (size <= STRICT_LIMIT &&
	    atomic_fetch_add(&committed, size) + size <= STRICT_LIMIT)
		return true;
	if (size <= STRICT_LIMIT)
		committed -= size;
	return false;
}

static long map_at(long address, long size, int flags)
{
	return (long)mmap((void *)address, size, PROT_READ | PROT_WRITE, flags,
			  -1, 0);
}

/* Searches downwards from the last mapping, once round the address space. */
static long map_narrow(unsigned long hint, unsigned long size, int flags)
{
	static atomic_ulong last;
	unsigned long address = hint ?: last - size;

	for (unsigned long i = 0; i <= NARROW_TOP / NARROW_STEP; i++) {
		if (size >= NARROW_TOP)
			break;
		if (address < NARROW_STEP || address > NARROW_TOP - size)
			address = NARROW_TOP - size;
		if (map_at(address, size,
			   flags | MAP_FIXED_NOREPLACE | MAP_NORESERVE) != -1) {
			last = address;
			return address;
		}
		address -= NARROW_STEP;
	}
	return refuse(ENOMEM);
}

static long map_aligned(long hint, long size, int flags)
{
	long slack = stand_in_page_size() - getpagesize();
	long start = map_at(hint, size + slack, flags), lead;

	if (start == -1)
		return -1;
	lead = round_to_pages(start) - start;
	munmap((void *)start, lead);
	munmap((void *)start + lead + size, slack - lead);
	return start + lead;
}

static long stand_in_mmap(long hint, long size, int flags)
{
	long start;

	hint = has("no-hints") ? 0 : page_address(hint);
	if (size <= 0 || !commit(size))
		return refuse(ENOMEM);
	start = has("39-bit") ? map_narrow(hint, size, flags) :
				map_aligned(hint, size, flags);
	if (start == -1)
		commit(-size);
	else if (has("thp-always"))
		madvise((void *)start, size, MADV_HUGEPAGE);
	return start;
}

static long fail_move(long target, long size)
{
	stand_in.failed_moves++;
	if (has("move-unmaps"))
		munmap((void *)target, size);
	if (has("intruder")) {
		stand_in.intruder = (char *)map_at(target, size,
						   MAP_PRIVATE | MAP_ANONYMOUS |
							   MAP_FIXED_NOREPLACE);
		*stand_in.intruder = 1;
		stand_in.intruded += size;
	}
	return refuse(ENOMEM);
}

/* A move onto a mapping of the new size replaces that mapping. */
static long stand_in_mremap(long start, long old_size, long size, long flags,
			    long target)
{
	long growth = flags & MREMAP_FIXED ? -old_size : size - old_size;

	if (flags & MREMAP_FIXED && has("move-"))
		return fail_move(target, size);
	if (has("39-bit") && !flags && (size_t)start + size > NARROW_TOP)
		return refuse(ENOMEM);
	if (!commit(growth))
		return refuse(ENOMEM);
	start = syscall(SYS_mremap, start, old_size, size, flags, target);
	if (start == -1)
		committed -= growth;
	return start;
}

/* Only the trial of small pages maps memory between two readings of the clock. */
static long fault_price(void)
{
	if (mapped_since_reading)
		return SMALL_PRICE / TRIALS_PER_BLOCK;
	return has("cold-huge") ? 4 * SMALL_PRICE : SMALL_PRICE / 10;
}

static long stand_in_futex(long word, long operation, long value,
			   const struct timespec *timeout)
{
	struct timespec shorter;

	if (timeout && has("fast-clock")) {
		long wait = timeout->tv_sec * SECOND + timeout->tv_nsec;

		stand_in.slept += wait;
		wait /= SPEED_UP;
		shorter = (struct timespec){ wait / SECOND, wait % SECOND };
		timeout = &shorter;
	}
	return syscall(SYS_futex, word, operation, value, timeout);
}

static void count_mapping_call(void)
{
	static const char text[] = "a system call under a spinlock\n";

	if (locks_held && write(STDERR_FILENO, text, sizeof(text) - 1))
		abort();
	stand_in.mapping_calls++;
	interruption_point();
}

static long stand_in_syscall(long number, long a, long b, long c, long d,
			     long e, long f)
{
	if (has("no-extras") &&
	    (number == SYS_mremap || number == SYS_membarrier ||
	     number == SYS_getrandom))
		return refuse(ENOSYS);
	if (number == SYS_mmap || number == SYS_munmap ||
	    number == SYS_mremap || number == SYS_madvise)
		count_mapping_call();
	mapped_since_reading |= number == SYS_mmap;
	stand_in.calls++;
	stand_in.waits += number == SYS_futex;
	stand_in.fences += number == SYS_membarrier;

	switch (number) {
	case SYS_mmap:
		return stand_in_mmap(a, round_to_pages(b), d);
	case SYS_mremap:
		return stand_in_mremap(page_address(a), round_to_pages(b),
				       round_to_pages(c), d, page_address(e));
	case SYS_munmap:
		commit(-round_to_pages(b));
		return syscall(number, page_address(a), round_to_pages(b));
	case SYS_madvise:
		if (has("no-madvise"))
			return refuse(EPERM);
		if (has("no-lazy") && c == MADV_FREE)
			return refuse(EINVAL);
		if (has("fake-madvise"))
			return 0;
		return syscall(number, page_address(a), round_to_pages(b), c);
	case SYS_futex:
		return stand_in_futex(a, b, c, (void *)d);
	}
	return syscall(number, a, b, c, d, e, f);
}

static int stand_in_clock_gettime(clockid_t clock, struct timespec *now)
{
	int result = vdso_clock_gettime(clock, now);
	static __thread long spent;

	stand_in.calls += clock != CLOCK_MONOTONIC_COARSE;
	if (has("priced") && clock == CLOCK_PROCESS_CPUTIME_ID)
		*now = (struct timespec){ 0 };
	if (has("priced") && clock == CLOCK_THREAD_CPUTIME_ID) {
		spent += fault_price();
		mapped_since_reading = false;
		*now = (struct timespec){ spent / SECOND, spent % SECOND };
	}
	if (has("fast-clock") && clock == CLOCK_MONOTONIC_COARSE) {
		long time = (now->tv_sec * SECOND + now->tv_nsec) * SPEED_UP;

		*now = (struct timespec){ time / SECOND, time % SECOND };
	}
	if (has("stopped-clock") && clock == CLOCK_MONOTONIC_COARSE)
		*now = (struct timespec){ .tv_sec = stand_in.seconds };
	return result;
}

static long stand_in_raw_syscall(long number, long a, long b, long c, long d,
				 long e, long f)
{
	int saved = errno;
	long result = stand_in_syscall(number, a, b, c, d, e, f);

	if (result == -1)
		result = -errno;
	errno = saved;
	return result;
}

#define raw_syscall stand_in_raw_syscall
#define getpagesize stand_in_page_size
#define vdso_clock_gettime stand_in_clock_gettime
#include "../../shim/kernel/os/os.c"

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Makes the system calls of os.h directly, so that no wrapper of libc's can
 * intercept them.
 */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "../../include/linux/compiler.h"
#include "os.h"
#include "syscall.h"

/* These numbers are the kernel's, for C libraries whose headers lack them. */
#define OS_MADV_FREE 8
#define OS_MADV_POPULATE_WRITE 23
#define OS_FUTEX_WAIT_PRIVATE 128
#define OS_FUTEX_WAKE_PRIVATE 129
#define OS_GRND_NONBLOCK 1
#define OS_MEMBARRIER_EXPEDITED 8
#define OS_MEMBARRIER_REGISTER 16

/*
 * ThreadSanitizer does not see raw system calls. It would take an address that
 * one thread unmaps and another maps for a race, so show it the kernel's order.
 */
static void order_mappings(long number __maybe_unused)
{
#ifdef CONFIG_KCSAN
	static int calls;

	if (number == SYS_mmap || number == SYS_munmap || number == SYS_mremap)
		__atomic_add_fetch(&calls, 1, __ATOMIC_SEQ_CST);
#endif
}

/* Returns the result, or a negative errno. */
static long os_call(long number, long a, long b, long c, long d, long e)
{
	long result;

	order_mappings(number);
	result = raw_syscall(number, a, b, c, d, e, 0);
	order_mappings(number);
	return result;
}

size_t os_page_size(void)
{
	return getpagesize();
}

static int advise(void *start, size_t size, int advice)
{
	return os_call(SYS_madvise, (long)start, size, advice, 0, 0);
}

static void *map(void *hint, size_t size, int flags)
{
	long start = os_call(SYS_mmap, (long)hint, size, PROT_READ | PROT_WRITE,
			     flags | MAP_ANONYMOUS, -1);

	return start < 0 ? NULL : (void *)start;
}

void *os_map(void *hint, size_t size)
{
	return map(hint, size, MAP_PRIVATE);
}

void *os_map_shared(size_t size)
{
	void *start = map(NULL, size, MAP_SHARED | MAP_NORESERVE);

	/* A core dump would fault in every page of it. */
	if (start)
		advise(start, size, MADV_DONTDUMP);
	return start;
}

void os_unmap(void *start, size_t size)
{
	os_call(SYS_munmap, (long)start, size, 0, 0, 0);
}

int os_remap(void *start, size_t old_size, size_t new_size, void *target)
{
	long result = os_call(SYS_mremap, (long)start, old_size, new_size,
			      target ? MREMAP_MAYMOVE | MREMAP_FIXED : 0,
			      (long)target);

	return result < 0 ? result : 0;
}

int os_discard(void *start, size_t size)
{
	return advise(start, size, MADV_DONTNEED);
}

int os_discard_lazily(void *start, size_t size)
{
	return advise(start, size, OS_MADV_FREE);
}

void os_discard_shared(void *start, size_t size)
{
	advise(start, size, MADV_REMOVE);
}

bool os_advise_huge(void *start, size_t size, bool huge)
{
	return !advise(start, size, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void os_populate(void *start, size_t size)
{
	advise(start, size, OS_MADV_POPULATE_WRITE);
}

/*
 * Advising the page alone parts it from its pageblock, for as long as the fault
 * takes.
 */
void os_touch_small(void *page)
{
	advise(page, os_page_size(), MADV_RANDOM);
	WRITE_ONCE(*(char *)page, 0);
	advise(page, os_page_size(), MADV_NORMAL);
}

size_t os_read_own(void *buffer, size_t size, const struct iovec *parts,
		   size_t nr_parts)
{
	struct iovec whole = { buffer, size };
	/*
	 * This names the thread, since the process's id has no memory once its
	 * first thread exits.
	 */
	long result = os_call(SYS_process_vm_readv,
			      os_call(SYS_gettid, 0, 0, 0, 0, 0), (long)&whole,
			      1, (long)parts, nr_parts);

	return result < 0 ? 0 : result;
}

size_t os_faulted(size_t *peak)
{
	struct rusage usage = { 0 };

	os_call(SYS_getrusage, RUSAGE_SELF, (long)&usage, 0, 0, 0);
	*peak = usage.ru_maxrss * 1024;
	return usage.ru_minflt * os_page_size();
}

size_t os_address_limit(void)
{
	struct rlimit space = { SIZE_MAX, 0 }, data = space;

	os_call(SYS_prlimit64, 0, RLIMIT_AS, 0, (long)&space, 0);
	os_call(SYS_prlimit64, 0, RLIMIT_DATA, 0, (long)&data, 0);
	return space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now = { 0 };

	vdso_clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

uint64_t os_time(void)
{
	return read_clock(CLOCK_MONOTONIC_COARSE);
}

uint64_t os_thread_time(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t os_process_time(void)
{
	return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void os_wait(int *word, int value, const struct timespec *timeout)
{
	os_call(SYS_futex, (long)word, OS_FUTEX_WAIT_PRIVATE, value,
		(long)timeout, 0);
}

void os_wake(int *word, int sleepers)
{
	os_call(SYS_futex, (long)word, OS_FUTEX_WAKE_PRIVATE, sleepers, 0, 0);
}

/* A wait that times out at once has compared the word, and cannot fault. */
bool os_word_is(int *word, int value)
{
	struct timespec none = { 0 };

	return os_call(SYS_futex, (long)word, OS_FUTEX_WAIT_PRIVATE, value,
		       (long)&none, 0) == -ETIMEDOUT;
}

/* A process registers at its first fence, so one that needs none makes no call. */
bool os_fence_threads(void)
{
	static bool registered;

	if (!READ_ONCE(registered))
		WRITE_ONCE(registered,
			   !os_call(SYS_membarrier, OS_MEMBARRIER_REGISTER, 0,
				    0, 0, 0));
	return !os_call(SYS_membarrier, OS_MEMBARRIER_EXPEDITED, 0, 0, 0, 0);
}

static uint64_t change_signal_mask(int how, uint64_t mask)
{
	uint64_t old = 0;

	os_call(SYS_rt_sigprocmask, how, (long)&mask, (long)&old, sizeof(mask),
		0);
	return old;
}

/*
 * libc keeps the first real-time signals for itself. setuid() sends one to every
 * thread, and holds libc's locks until each has answered.
 */
#ifdef __GLIBC__
#define LIBC_SIGNALS (3ULL << 31)
#else
#define LIBC_SIGNALS (7ULL << 31)
#endif

uint64_t os_block_signals(uint64_t signals)
{
	return change_signal_mask(SIG_BLOCK, signals & ~LIBC_SIGNALS);
}

void os_set_signal_mask(uint64_t mask)
{
	change_signal_mask(SIG_SETMASK, mask);
}

/* If the call is refused, the address of the stack is all the chance we get. */
uint64_t os_random(void)
{
	uint64_t bits = (uintptr_t)&bits * 0x9e3779b97f4a7c15;

	os_call(SYS_getrandom, (long)&bits, sizeof(bits), OS_GRND_NONBLOCK, 0,
		0);
	return bits;
}

bool os_try_unmap(void *start, size_t size)
{
	return !os_call(SYS_munmap, (long)start, size, 0, 0, 0);
}

void *os_reserve(void *hint, size_t size)
{
	long start = os_call(SYS_mmap, (long)hint, size, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);

	return start < 0 ? NULL : (void *)start;
}

long os_map_file(void *hint, size_t size, int fd)
{
	return os_call(SYS_mmap, (long)hint, size, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_NORESERVE, fd);
}

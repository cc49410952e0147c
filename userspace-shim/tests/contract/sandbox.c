// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The allocator's system calls, and a filter that kills for any other. */
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "contract.h"

/* From the kernel's ABI, since musl-gcc sees none of its headers. */
#define LOAD_NUMBER 0x20
#define JUMP_IF_EQUAL 0x15
#define RETURN 0x06
#define ALLOW 0x7fff0000
#define KILL_PROCESS 0x80000000
#define SET_MODE_FILTER 1
#define ALL_THREADS 1

struct instruction {
	uint16_t code;
	uint8_t if_true, if_false;
	uint32_t operand;
};

#define CALL(name) { #name, SYS_##name }

static const struct {
	const char *name;
	int number;
} allocator_calls[] = {
	CALL(clock_gettime), CALL(futex),      CALL(getrandom), CALL(getrusage),
	CALL(madvise),	     CALL(membarrier), CALL(mmap),	CALL(mremap),
	CALL(munmap),	     CALL(prlimit64),  CALL(write),
};

/* For this case to fork and to end. */
static const int own_calls[] = {
#ifdef SYS_fork
	SYS_fork,
#endif
	SYS_clone, SYS_set_robust_list, SYS_set_tid_address, SYS_rt_sigprocmask,
	SYS_wait4, SYS_exit_group,	SYS_gettid,	     SYS_brk,
};

static void list_system_calls(void)
{
	for (size_t i = 0; i < COUNT(allocator_calls); i++)
		puts(allocator_calls[i].name);
}

static struct instruction *allow(struct instruction *next, int number)
{
	*next++ = (struct instruction){ JUMP_IF_EQUAL, 0, 1, number };
	*next++ = (struct instruction){ RETURN, 0, 0, ALLOW };
	return next;
}

/* @left_out has a bit for each of the allocator's calls that is not allowed. */
static void install_filter(unsigned long left_out)
{
	struct instruction
		code[2 * (COUNT(allocator_calls) + COUNT(own_calls) + 1)],
		*next = code;
	struct {
		unsigned short length;
		struct instruction *code;
	} program = { 0, code };

	*next++ = (struct instruction){ LOAD_NUMBER, 0, 0, 0 };
	for (size_t i = 0; i < COUNT(allocator_calls); i++)
		if (!(left_out & 1UL << i))
			next = allow(next, allocator_calls[i].number);
	for (size_t i = 0; i < COUNT(own_calls); i++)
		next = allow(next, own_calls[i]);
	*next++ = (struct instruction){ RETURN, 0, 0, KILL_PROCESS };
	program.length = next - code;
	EXPECT(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	EXPECT(!syscall(SYS_seccomp, SET_MODE_FILTER, ALL_THREADS, &program));
}

static pthread_barrier_t barrier;

static void *allocate_beside(void *unused)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	free_chain(chain(200, 4 * MIB));
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

/* Starting a thread takes calls of libc's, and may make the first allocation. */
static void sandboxed(void)
{
	bool threaded = argument(0);
	pid_t child;

	pthread_barrier_init(&barrier, NULL, 1 + threaded);
	if (threaded)
		start_thread(allocate_beside, NULL);
	pthread_barrier_wait(&barrier);
	/* The second number names a call to leave out, and counts from 1. */
	install_filter(argument(1) ? 1UL << (argument(1) - 1) : 0);
	pthread_barrier_wait(&barrier);

	for (size_t size = 1000; size < 2 * MIB; size *= 40)
		thin_chain(chain(size, 10 * MIB), 50);
	free(realloc(realloc(calloc(1, 40 * MIB), 400 * MIB), 35 * MIB));
	free(memalign(4 * MIB, 100));
	EXPECT(!malloc(1UL << 60));
	pthread_barrier_wait(&barrier);
	malloc_trim(0);

	child = fork();
	if (!child)
		_exit(!malloc(MIB));
	reap(child);
}

/* Sandboxes such as sshd's allow what libc's malloc needs, which is not these. */
static bool is_unusual(int number)
{
	return number == SYS_getrusage || number == SYS_membarrier ||
	       number == SYS_prlimit64;
}

static void small_heap_makes_usual_calls(void)
{
	unsigned long unusual = 0;
	void *block = NULL;

	for (size_t i = 0; i < COUNT(allocator_calls); i++)
		if (is_unusual(allocator_calls[i].number))
			unusual |= 1UL << i;
	install_filter(unusual);

	for (size_t size = 24; size <= 2 * MIB; size *= 3) {
		free_chain(chain(size, 3 * MIB));
		free(calloc(1, size));
		free(memalign(4 * KIB, size));
		block = realloc(block, size);
		EXPECT(block);
	}
	free(block);
	EXPECT(!malloc(1UL << 60));
	if (malloc_trim)
		malloc_trim(0);
	free_chain(chain(100, MIB));
}

const struct test_case sandbox_cases[] = {
	{ "", "small-heap", small_heap_makes_usual_calls },
	{ "", "system-calls", list_system_calls },
	{ "", "sandboxed", sandboxed },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What threads share as they grow and shrink, and what they leave behind. */
#include <sched.h>
#include <sys/mman.h>

#include "contract.h"
#include "stand-in.h"

static pthread_barrier_t start;
static size_t share, block_size;
static bool yields;

/* Sizes from 16 bytes to 2 KiB, or else all of block_size. Returns their chain. */
static void *build(size_t number, size_t total)
{
	uint64_t seed = number;
	void *head = NULL;

	for (size_t sum = 0, count = 0; sum < total; count++) {
		size_t least = 16UL << next_random(&seed) % 7;
		size_t size = block_size ?: least + next_random(&seed) % least;
		void **block = filled(size, 1);

		*block = head;
		head = block;
		sum += size;
		if (yields && count % 64 == 0)
			sched_yield();
	}
	return head;
}

static void build_share(size_t number)
{
	pthread_barrier_wait(&start);
	build(number, share);
}

static void build_and_free_share(size_t number)
{
	pthread_barrier_wait(&start);
	for (int round = 0; round < 3; round++)
		free_chain(build(number, share));
}

/* The first two numbers are the threads, and the MiB that they take in all. */
static void run_together(void (*fn)(size_t number))
{
	share = argument(1) * MIB / argument(0);
	EXPECT(!pthread_barrier_init(&start, NULL, argument(0)));
	start_idle_threads(argument(0), fn);
}

/*
 * The third number makes the threads yield. With the fourth, as a control, each
 * block is too large for a slab and so takes the lock of the page allocator.
 */
static void growth_shares_little(void)
{
	yields = argument(2);
	block_size = argument(3);
	run_together(build_share);
	printf("%ld locks, %ld calls\n", (long)stand_in.locks,
	       (long)stand_in.calls);
	EXPECT_BELOW(stand_in.locks, 4 * argument(1));
	EXPECT_BELOW(stand_in.calls - stand_in.waits, 2 * argument(1));
	EXPECT(!stand_in.fences);
}

static void growth_is_advised(void)
{
	run_together(build_share);
	EXPECT_BELOW(argument(1) * MIB * 9 / 10, advised_huge());
}

/* Prints the page faults, and the KiB that are resident and on huge pages. */
static void growth_figures(void)
{
	long faults = page_faults();

	block_size = argument(2);
	run_together(build_share);
	printf("%ld %ld %ld\n", page_faults() - faults, resident() / (long)KIB,
	       on_huge_pages() / (long)KIB);
}

/* The threads free everything, and then sleep. The third number is a size. */
static void freed_memory_is_the_kernel_s(void)
{
	long before = unreclaimable();

	block_size = argument(2);
	run_together(build_and_free_share);
	EXPECT_BELOW(unreclaimable() - before,
		     10 * MIB + argument(0) * 3 * MIB / 2);
}

/* For a cgroup that has room for so many MiB once, but not twice. */
static void freed_memory_serves_a_child(void)
{
	size_t total = argument(0) * MIB;
	pid_t child;

	for (int round = 0; round < 2; round++)
		free_chain(chain(MIB, total));
	child = fork();
	if (!child) {
		char *mapping = mmap(NULL, total, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		EXPECT(mapping != MAP_FAILED);
		memset(mapping, 1, total);
		_exit(0);
	}
	reap(child);
}

static void take_sparse_buffer(size_t number)
{
	pthread_barrier_wait(&start);
	EXPECT(malloc(share));
}

/* Threads that start together must not all spend the same share of huge pages. */
static void sparse_buffers_at_once(void)
{
	long before;

	chain(1000, 24 * MIB);
	before = resident();
	run_together(take_sparse_buffer);
	EXPECT_BELOW(resident() - before, before / 2 + 4 * MIB);
}

static void one_buffer_is_not_kept(void)
{
	long before = unreclaimable();

	free(filled(30 * MIB, 1));
	EXPECT_BELOW(unreclaimable() - before, 8 * MIB);
}

static void hold_a_few(size_t number)
{
	free_chain(build(number, 100 * KIB));
}

/* A process registers once, and then each trim takes one fence. */
static void one_fence_serves_a_trim(void)
{
	free_chain(build(0, 8 * MIB));
	malloc_trim(0);
	EXPECT(!stand_in.fences);
	for (int trims = 1; trims <= 2; trims++) {
		start_idle_threads(16, hold_a_few);
		malloc_trim(0);
		EXPECT(stand_in.fences == 1 + trims);
	}
}

static void *grow_and_trim(void *unused)
{
	for (;;) {
		free_chain(chain(1000, 6 * MIB));
		malloc_trim(0);
	}
	return NULL;
}

/* Whatever the other threads were in the middle of, a child can go on. */
static void children_get_huge_pages(void)
{
	for (int i = 0; i < 3; i++)
		start_thread(grow_and_trim, NULL);
	for (int i = 0; i < 20; i++) {
		pid_t child = fork();

		if (!child) {
			malloc_trim(0);
			chain(1000, 24 * MIB);
			_exit(advised_huge() < (long)(12 * MIB));
		}
		reap(child);
	}
}

const struct test_case thread_cases[] = {
	{ "", "growth-shares-little", growth_shares_little },
	{ "", "growth-is-advised", growth_is_advised },
	{ "", "growth-figures", growth_figures },
	{ "", "freed-memory-is-the-kernel-s", freed_memory_is_the_kernel_s },
	{ "", "freed-memory-serves-a-child", freed_memory_serves_a_child },
	{ "", "sparse-buffers-at-once", sparse_buffers_at_once },
	{ "", "one-buffer-is-not-kept", one_buffer_is_not_kept },
	{ "", "one-fence-serves-a-trim", one_fence_serves_a_trim },
	{ "", "children-get-huge-pages", children_get_huge_pages },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Programs whose resident memory depends on the allocator. Most print it in KiB,
 * for the caller to compare with glibc's.
 */
#include <sys/mman.h>

#include "contract.h"

#define SPARSE_TOTAL (96 * MIB)
#define MAX_BLOCKS (SPARSE_TOTAL / (8 * KIB))

static char *blocks[MAX_BLOCKS];

static void report(long bytes)
{
	printf("%ld\n", bytes / (long)KIB);
}

static size_t nr_blocks(size_t size)
{
	EXPECT(size && SPARSE_TOTAL / size <= MAX_BLOCKS);
	return SPARSE_TOTAL / size;
}

/* One entry in every 2 MiB of each. */
static void make_tables(size_t size)
{
	for (size_t i = 0; i < nr_blocks(size); i++) {
		blocks[i] = calloc(1, size);
		EXPECT(blocks[i]);
		for (size_t at = i * 5000 % size; at < size; at += 2 * MIB) {
			EXPECT(!blocks[i][at]);
			blocks[i][at] = 1;
		}
	}
}

static void make_stacks(size_t size, size_t guard)
{
	for (size_t i = 0; i < nr_blocks(size); i++) {
		char *stack = guard ? valloc(size) : malloc(size);

		EXPECT(stack);
		if (guard)
			EXPECT(!mprotect(stack, guard, PROT_NONE));
		memset(stack + size - 6 * KIB, 1, 6 * KIB);
	}
}

/* Each of these takes the size of a block. */
static void sparse_tables(void)
{
	make_tables(argument(0));
	report(peak_resident());
}

static void sparse_stacks(void)
{
	make_stacks(argument(0), 0);
	report(peak_resident());
}

/* The allocator must not touch the guard pages. */
static void stacks_with_guards(void)
{
	make_stacks(argument(0), argument(0) / 2 & -getpagesize());
	report(peak_resident());
}

static void sparse_after_dense(void)
{
	chain(1000, 24 * MIB);
	make_tables(argument(0));
	report(peak_resident());
}

static void sparse_between_dense(void)
{
	for (size_t i = 0; i < 8; i++) {
		chain(1000, 3 * MIB);
		for (size_t sum = 0; sum < SPARSE_TOTAL / 8; sum += argument(0))
			*(char *)calloc(1, argument(0)) = 1;
	}
	report(peak_resident());
}

/* glibc clears recycled blocks, and so fills them. The first round is the measure. */
static void sparse_tables_recycled(void)
{
	long first = 0;

	for (int round = 0; round < 3; round++) {
		make_tables(argument(0));
		first = first ?: resident();
		for (size_t i = 0; i < nr_blocks(argument(0)); i++)
			free(blocks[i]);
	}
	EXPECT_BELOW(peak_resident(), first + first / 2 + 16 * MIB);
}

static void use_buffer_thrice(size_t number)
{
	for (int i = 0; i < 3; i++)
		free(filled(8 * MIB, 1));
}

/* A block that was never touched, and is gone, earns later work no allowance. */
static void pool_after_untouched_block(void)
{
	free(malloc(argument(0) * MIB));
	for (int i = 0; i < 16; i++)
		start_idle_threads(1, use_buffer_thrice);
	report(peak_resident());
}

/* A copy of each buffer stays. Cut from the last buffer, it strands the rest. */
static void results_between_buffers(void)
{
	for (int round = 0; round < 400; round++) {
		size_t size = argument(round % 2) * KIB;
		void *buffer = filled(size, 1);

		filled(size, 1);
		free(buffer);
	}
	report(peak_resident());
}

/* So many tables of a MiB, whose bookkeeping can outweigh their one entry. */
static void many_tables(void)
{
	for (size_t i = 0; i < argument(0); i++) {
		char *table = calloc(1, MIB);

		EXPECT(table);
		*table = 1;
	}
	report(peak_resident());
}

static void hold_mixed_blocks(size_t number)
{
	uint64_t seed = number;

	for (size_t i = 0; i < argument(1); i++) {
		size_t least = 16UL << next_random(&seed) % 8;

		filled(least + next_random(&seed) % least, 1);
	}
}

/* So many threads, with so many blocks each. */
static void thread_pool(void)
{
	start_idle_threads(argument(0), hold_mixed_blocks);
	report(peak_resident());
}

#define NR_MESSAGES 2048

static pthread_barrier_t turn;

static void *consume(void *number)
{
	for (;;) {
		pthread_barrier_wait(&turn);
		for (size_t i = (size_t)number; i < NR_MESSAGES;
		     i += argument(0))
			free(blocks[i]);
		pthread_barrier_wait(&turn);
	}
	return NULL;
}

/* So many threads free what main allocates, of 16 bytes up to so many more. */
static void consumer_pool(void)
{
	uint64_t seed = 1;

	EXPECT(!pthread_barrier_init(&turn, NULL, argument(0) + 1));
	for (size_t i = 0; i < argument(0); i++)
		start_thread(consume, (void *)i);
	for (int round = 0; round < 150; round++) {
		for (size_t i = 0; i < NR_MESSAGES; i++)
			blocks[i] = filled(
				16 + next_random(&seed) % argument(1), 1);
		pthread_barrier_wait(&turn);
		pthread_barrier_wait(&turn);
	}
	report(peak_resident());
}

/* Blocks of a size, of which one in so many survives. */
static void trim_with_survivors(void)
{
	void *kept = thin_chain(chain(argument(0), 48 * MIB), argument(1));

	malloc_trim(0);
	report(resident());
	for (; kept; kept = *(void **)kept)
		EXPECT(is_filled((void **)kept + 1, 0xa5,
				 argument(0) - sizeof(kept)));
}

static void trim_with_idle_threads(void)
{
	long before = resident();

	free_in_idle_threads(argument(0), 24 * MIB);
	malloc_trim(0);
	EXPECT_BELOW(resident() - before, 2 * MIB);
}

/* With no trim, what they have freed still serves another size. */
static void phase_after_idle_threads(void)
{
	free_in_idle_threads(argument(0), 32 * MIB);
	chain(20000, 32 * MIB);
	report(peak_resident());
}

/* What is kept for another round of small blocks makes way for one of this size. */
static void large_block_after_rounds(void)
{
	for (int round = 0; round < 3; round++)
		free_chain(chain(1000, 40 * MIB));
	filled(argument(0), 1);
	report(peak_resident());
}

/* From so many MiB, a step at a time, with or without a neighbour in the way. */
static void block_grows_past_32_mib(void)
{
	size_t size = argument(0) * MIB;
	char *p = filled(size, 1);

	for (; size < 48 * MIB; size += 4 * MIB) {
		if (argument(1))
			filled(100 * KIB, 1);
		p = realloc(p, size + 4 * MIB);
		EXPECT(p);
		memset(p + size, 1, 4 * MIB);
	}
	EXPECT(is_filled(p, 1, size));
	report(peak_resident());
}

static int by_value(const void *a, const void *b)
{
	uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;

	return (x > y) - (x < y);
}

static size_t bytes_pinned(void *survivors, size_t size)
{
	size_t count = 0, distinct = 0;
	uintptr_t *pages;

	for (void **p = survivors; p; p = *p)
		count += 2;
	pages = filled((count + 1) * sizeof(*pages), 0);
	count = 0;
	for (void **p = survivors; p; p = *p) {
		pages[count++] = (uintptr_t)p / getpagesize();
		pages[count++] = ((uintptr_t)p + size - 1) / getpagesize();
	}
	qsort(pages, count, sizeof(*pages), by_value);
	for (size_t i = 0; i < count; i++)
		distinct += !i || pages[i] != pages[i - 1];
	free(pages);
	return distinct * getpagesize();
}

/* Size classes cannot share a page with a survivor, but can have all the others. */
static void survivors_pin_only_their_pages(void)
{
	const size_t phase = 16 * MIB;
	size_t needed = phase;
	long before = resident();

	for (size_t size = 128; size <= 1024; size += 128) {
		void *survivors = thin_chain(chain(size, phase), argument(0));

		EXPECT_BELOW(peak_resident() - before,
			     needed + needed / 4 + 8 * MIB);
		needed += bytes_pinned(survivors, size);
	}
}

const struct test_case footprint_cases[] = {
	{ "", "sparse-tables", sparse_tables },
	{ "", "sparse-stacks", sparse_stacks },
	{ "", "stacks-with-guards", stacks_with_guards },
	{ "", "sparse-after-dense", sparse_after_dense },
	{ "", "sparse-between-dense", sparse_between_dense },
	{ "", "sparse-tables-recycled", sparse_tables_recycled },
	{ "", "pool-after-untouched-block", pool_after_untouched_block },
	{ "", "results-between-buffers", results_between_buffers },
	{ "", "many-tables", many_tables },
	{ "", "thread-pool", thread_pool },
	{ "", "consumer-pool", consumer_pool },
	{ "", "trim-with-survivors", trim_with_survivors },
	{ "", "trim-with-idle-threads", trim_with_idle_threads },
	{ "", "phase-after-idle-threads", phase_after_idle_threads },
	{ "", "large-block-after-rounds", large_block_after_rounds },
	{ "", "block-grows-past-32-mib", block_grows_past_32_mib },
	{ "", "survivors-pin-only-their-pages",
	  survivors_pin_only_their_pages },
	{}
};

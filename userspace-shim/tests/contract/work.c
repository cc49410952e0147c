// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Work that the caller did not ask for, counted in locks, system calls and page
 * faults. These need the stand-in, with its stopped clock.
 */
#include "contract.h"
#include "stand-in.h"

/* What one call may purge: a piece, rounded up to a huge page at each end. */
#define MAX_PURGED (36 * MIB)
/* Each of the 32 ranges that it purges may take three calls. */
#define MAX_CALLS (3 * 32 + 8)

static long locks_for_rounds(size_t nr_objects, size_t buffer)
{
	long before = stand_in.locks;
	void *objects[20];

	for (int round = 0; round < 1000; round++) {
		for (size_t i = 0; i < nr_objects; i++)
			objects[i] = filled(16 + 48 * i, 1);
		free(filled(buffer, 1));
		for (size_t i = 0; i < nr_objects; i++)
			free(objects[i]);
	}
	return stand_in.locks - before;
}

/* Drained bins would have to be filled again, under a lock for each. */
static void buffer_leaves_the_bins_alone(void)
{
	long alone, calls;

	locks_for_rounds(20, argument(0));
	calls = stand_in.mapping_calls;
	alone = locks_for_rounds(0, argument(0));
	EXPECT_BELOW(locks_for_rounds(20, argument(0)), alone + 100);
	EXPECT(stand_in.mapping_calls == calls);
}

/* So many buffers a round, of up to so many bytes, which are freed in turn. */
static void varying_buffers_take_no_lock(void)
{
	uint64_t seed = 1;
	void *buffers[4];
	long locks = 0;

	EXPECT(argument(0) <= COUNT(buffers));
	for (int round = 0; round < 4000; round++) {
		if (round == 2000)
			locks = stand_in.locks;
		for (size_t i = 0; i < argument(0); i++) {
			size_t size =
				33 * KIB + next_random(&seed) % argument(1);

			EXPECT((buffers[i] = malloc(size)));
		}
		for (size_t i = 0; i < argument(0); i++)
			free(buffers[i]);
	}
	EXPECT_BELOW(stand_in.locks - locks, 400);
}

/* More than a bin holds. Making and freeing their slabs would take four locks each. */
static void small_rounds_keep_their_slabs(void)
{
	long locks = 0;

	for (int round = 0; round < 1000; round++) {
		if (round == 500)
			locks = stand_in.locks;
		free_chain(chain(argument(0), 160 * KIB));
	}
	EXPECT_BELOW(stand_in.locks - locks, 100);
}

/*
 * Blocks of a size are built and freed, with or without a survivor above
 * them. The clock stands still, so one piece is all that is purged and refaulted.
 */
static void rounds_refault_one_piece(void)
{
	const size_t total = 24 * MIB;
	long faults = 0;

	for (int round = 0; round < 10; round++) {
		void *head;

		if (round == 1)
			faults = page_faults();
		head = chain(argument(0), total);
		if (!round && argument(1))
			filled(argument(0), 1);
		free_chain(head);
	}
	EXPECT_BELOW(page_faults() - faults,
		     (MAX_PURGED + total / 2) / getpagesize());
}

/* Where each round touches the same few pages, they are worth keeping. */
static void sparse_rounds_that_line_up(void)
{
	static char *blocks[1000];
	long faults = 0;

	for (int round = 0; round < 30; round++) {
		if (round == 10)
			faults = page_faults();
		for (size_t i = 0; i < COUNT(blocks); i++) {
			blocks[i] = malloc(argument(0));
			EXPECT(blocks[i]);
			*blocks[i] = 1;
		}
		for (size_t i = 0; i < COUNT(blocks); i++)
			free(blocks[i]);
	}
	EXPECT_BELOW(page_faults() - faults, 2 * COUNT(blocks));
}

/* Reading them to see that they are still zero would fault for every page. */
static void unused_tables_are_not_read(void)
{
	long faults = page_faults();
	void *tables[8];

	for (int round = 0; round < 10; round++) {
		for (size_t i = 0; i < COUNT(tables); i++)
			EXPECT((tables[i] = calloc(1, argument(0))));
		for (size_t i = 0; i < COUNT(tables); i++)
			free(tables[i]);
	}
	EXPECT_BELOW(page_faults() - faults,
		     COUNT(tables) * argument(0) / getpagesize() / 4);
}

/* The heap is large enough to allow it huge pages, which it then never fills. */
static void huge_scratch_costs_one_fault(void)
{
	const long rounds = 2000;
	long faults, calls;

	chain(1000, argument(0));
	faults = page_faults();
	calls = stand_in.mapping_calls;
	for (long round = 0; round < rounds; round++) {
		char *scratch = malloc(33 * MIB);

		EXPECT(scratch);
		*scratch = 1;
		free(scratch);
	}
	EXPECT_BELOW(page_faults() - faults, rounds * 3 / 2);
	EXPECT_BELOW(stand_in.mapping_calls - calls, rounds * 5 / 2);
}

static long last_calls, last_resident;

static void start_watching(void)
{
	last_calls = stand_in.mapping_calls;
	last_resident = resident();
}

static void expect_one_piece(void)
{
	long calls = stand_in.mapping_calls - last_calls,
	     before = last_resident;

	if (!calls)
		return;
	start_watching();
	EXPECT_BELOW(calls, MAX_CALLS);
	EXPECT_BELOW(before - last_resident, MAX_PURGED);
}

static void expect_decay_in_pieces(long target)
{
	for (int i = 0; i < 200 && last_resident >= target; i++) {
		void *p;

		stand_in.seconds++;
		p = malloc(40 * KIB);
		expect_one_piece();
		free(p);
		expect_one_piece();
	}
	EXPECT_BELOW(last_resident, target);
}

/* The second number is how many blocks make a stripe. */
static void free_stripes(void **block)
{
	start_watching();
	for (size_t i = 0; block; i++) {
		void *next = *block;

		if (i / argument(1) % 2)
			free(block);
		expect_one_piece();
		block = next;
	}
}

static void stripes_go_back_in_pieces(void)
{
	const size_t total = 64 * MIB;
	void *head = chain(argument(0), total);
	long full = resident();

	free_stripes(head);
	expect_decay_in_pieces(full - total / 4);
}

/* The same stripes, and then a block that none of them can serve. */
static void new_block_purges_one_piece(void)
{
	free_stripes(chain(argument(0), 128 * MIB));
	start_watching();
	EXPECT(malloc(64 * MIB));
	expect_one_piece();
}

/* All that was freed falls due at once. */
static void lazy_pages_go_back_in_pieces(void)
{
	long before = resident();

	free_chain(chain(argument(0), 96 * MIB));
	start_watching();
	EXPECT_BELOW(before + 48 * MIB, last_resident);
	expect_decay_in_pieces(before + 8 * MIB);
}

/* Between two sizes, the block is resized once for each eighth that it grows. */
static void realloc_leaves_headroom(void)
{
	size_t usable = 0, resizes = 0, allowed = 2;
	void *p = NULL;

	for (size_t size = argument(0); size < argument(1); size += size / 8)
		allowed++;
	for (size_t size = argument(0); size < argument(1); size += 4 * KIB) {
		p = realloc(p, size);
		EXPECT(p);
		resizes += malloc_usable_size(p) != usable;
		usable = malloc_usable_size(p);
		EXPECT_BELOW(usable, size + size / 2);
	}
	EXPECT_BELOW(resizes, allowed);
}

static pthread_barrier_t step;

#define NR_STEPS 100
#define STEP_OBJECTS 400

static void *allocate_in_steps(void *unused)
{
	for (int i = 0; i < NR_STEPS; i++) {
		pthread_barrier_wait(&step);
		chain(argument(0), STEP_OBJECTS / 4 * argument(0));
		pthread_barrier_wait(&step);
	}
	return NULL;
}

/* A slab that went to the other thread for one object would cost two locks for it. */
static void random_frees_share_few_slabs(void)
{
	static void *objects[NR_STEPS * STEP_OBJECTS];
	size_t left = COUNT(objects);
	uint64_t seed = 1;
	pthread_t thread;
	long locks;

	for (size_t i = 0; i < left; i++)
		objects[i] = filled(argument(0), 1);
	pthread_barrier_init(&step, NULL, 2);
	thread = start_thread(allocate_in_steps, NULL);
	locks = stand_in.locks;
	while (left) {
		size_t i = next_random(&seed) % left--;

		free(objects[i]);
		objects[i] = objects[left];
		if (left % STEP_OBJECTS == 0) {
			pthread_barrier_wait(&step);
			pthread_barrier_wait(&step);
		}
	}
	pthread_join(thread, NULL);
	EXPECT_BELOW(stand_in.locks - locks, COUNT(objects) / 8);
}

const struct test_case work_cases[] = {
	{ "", "varying-buffers-take-no-lock", varying_buffers_take_no_lock },
	{ "", "buffer-leaves-the-bins-alone", buffer_leaves_the_bins_alone },
	{ "", "small-rounds-keep-their-slabs", small_rounds_keep_their_slabs },
	{ "", "rounds-refault-one-piece", rounds_refault_one_piece },
	{ "", "sparse-rounds-that-line-up", sparse_rounds_that_line_up },
	{ "", "unused-tables-are-not-read", unused_tables_are_not_read },
	{ "", "huge-scratch-costs-one-fault", huge_scratch_costs_one_fault },
	{ "", "stripes-go-back-in-pieces", stripes_go_back_in_pieces },
	{ "", "lazy-pages-go-back-in-pieces", lazy_pages_go_back_in_pieces },
	{ "", "new-block-purges-one-piece", new_block_purges_one_piece },
	{ "", "realloc-leaves-headroom", realloc_leaves_headroom },
	{ "", "random-frees-share-few-slabs", random_frees_share_few_slabs },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Work that the caller did not ask for, counted in locks, system calls and page
 * faults. These need the stand-in, with its stopped clock.
 */
#include "contract.h"
#include "stand-in.h"

/* What one call may purge: a piece, rounded up to a huge page at each end. */
#define MAX_PURGED (12 * MIB)
/* Each of a piece's 64 runs may need advice as well. */
#define MAX_CALLS (2 * 64 + 8)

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

/* A copy of each buffer stays. Cut from the last buffer, it would strand the rest. */
static void results_between_buffers(void)
{
	long before = mapped(), total = 0;

	for (int round = 0; round < 400; round++) {
		size_t size = argument(round % 2) * KIB;
		void *buffer = filled(size, 1);

		filled(size, 1);
		free(buffer);
		total += size;
	}
	EXPECT_BELOW(mapped() - before, total + 6 * MIB);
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

/* Blocks of a size are built and freed, with or without a survivor above them. */
static void rounds_fault_only_twice(void)
{
	const size_t total = 24 * MIB;
	long faults = 0, calls = 0;

	for (int round = 0; round < 10; round++) {
		void *head;

		if (round == 2) {
			faults = page_faults();
			calls = stand_in.mapping_calls;
		}
		head = chain(argument(0), total);
		if (!round && argument(1))
			filled(argument(0), 1);
		free_chain(head);
	}
	EXPECT_BELOW(page_faults() - faults, total / getpagesize() / 8);
	EXPECT_BELOW(stand_in.mapping_calls - calls, 32);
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

/* Blocks of a size, in stripes of so many. */
static void stripes_go_back_in_pieces(void)
{
	const size_t total = 64 * MIB;
	void **block = chain(argument(0), total);
	long full = resident();

	start_watching();
	for (size_t i = 0; block; i++) {
		void *next = *block;

		if (i / argument(1) % 2)
			free(block);
		expect_one_piece();
		block = next;
	}
	expect_decay_in_pieces(full - total / 4);
}

/* All that was kept for the next round falls due at once. */
static void reserve_goes_back_in_pieces(void)
{
	long before = resident();

	for (int round = 0; round < 3; round++)
		free_chain(chain(argument(0), 40 * MIB));
	start_watching();
	EXPECT_BELOW(before + 32 * MIB, last_resident);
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

#define GROWN_SIZE (2 * MIB)
#define NR_GROWERS 4

static pthread_barrier_t step;
static size_t moved_bytes;

/* In step with the other threads. The first rounds may have mappings to grow. */
static void *grow_in_rounds(void *unused)
{
	for (int round = 0; round < 8; round++) {
		char *p = filled(KIB, 1);

		for (size_t size = KIB; size < GROWN_SIZE; size += size / 4) {
			uintptr_t before = (uintptr_t)p;

			pthread_barrier_wait(&step);
			p = realloc(p, size + size / 4);
			EXPECT(p && p[size - 1] == 1);
			memset(p + size, 1, size / 4);
			if (round >= 4 && (uintptr_t)p != before)
				__atomic_add_fetch(&moved_bytes, size,
						   __ATOMIC_RELAXED);
		}
		free(p);
	}
	return NULL;
}

/* So many threads grow a block each, among holes of up to so many bytes. */
static void growing_blocks_seldom_move(void)
{
	size_t count = argument(0), nr_holes = 0;
	pthread_t threads[NR_GROWERS];
	void *holes[32];

	for (size_t size = 40 * KIB; size < argument(1); size += size / 4) {
		holes[nr_holes++] = filled(size, 1);
		filled(40 * KIB, 1);
	}
	while (nr_holes)
		free(holes[--nr_holes]);

	EXPECT(count <= NR_GROWERS &&
	       !pthread_barrier_init(&step, NULL, count));
	for (size_t i = 0; i < count; i++)
		threads[i] = start_thread(grow_in_rounds, NULL);
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	/* One that moved at every step would be copied four times over. */
	EXPECT_BELOW(moved_bytes / (4 * count), GROWN_SIZE);
}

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

static void *grow_at_once(void *bytes)
{
	size_t size = *(size_t *)bytes;
	char *p = realloc(filled(100, 1), size);

	EXPECT(p && *p == 1);
	p[size - 1] = 1;
	return p;
}

/* Twice such a block, to leave the last one its room, is more than a segment. */
static void largest_runs_grow_side_by_side(void)
{
	free(realloc(filled(100, 1), 32 * MIB));
	for (int i = 0; i < 6; i++) {
		size_t size = i % 2 ? argument(0) * MIB : MIB;

		pthread_join(start_thread(grow_at_once, &size), NULL);
		malloc_trim(0);
	}
}

const struct test_case work_cases[] = {
	{ "", "results-between-buffers", results_between_buffers },
	{ "", "varying-buffers-take-no-lock", varying_buffers_take_no_lock },
	{ "", "buffer-leaves-the-bins-alone", buffer_leaves_the_bins_alone },
	{ "", "small-rounds-keep-their-slabs", small_rounds_keep_their_slabs },
	{ "", "rounds-fault-only-twice", rounds_fault_only_twice },
	{ "", "sparse-rounds-that-line-up", sparse_rounds_that_line_up },
	{ "", "unused-tables-are-not-read", unused_tables_are_not_read },
	{ "", "huge-scratch-costs-one-fault", huge_scratch_costs_one_fault },
	{ "", "stripes-go-back-in-pieces", stripes_go_back_in_pieces },
	{ "", "reserve-goes-back-in-pieces", reserve_goes_back_in_pieces },
	{ "", "realloc-leaves-headroom", realloc_leaves_headroom },
	{ "", "growing-blocks-seldom-move", growing_blocks_seldom_move },
	{ "", "largest-runs-grow-side-by-side",
	  largest_runs_grow_side_by_side },
	{ "", "random-frees-share-few-slabs", random_frees_share_few_slabs },
	{}
};

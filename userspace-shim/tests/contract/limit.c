// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Running out of memory. The caller sets the limit, and gives the least and the
 * most MiB that should be had under it.
 */
#include "contract.h"

/* Takes blocks until there are no more, and returns their total size. */
static size_t exhaust(size_t size, void **head)
{
	size_t total = 0;
	void **block;

	errno = 0;
	while ((block = malloc(size))) {
		*block = *head;
		*head = block;
		total += size;
		EXPECT_BELOW(total, argument(1) * MIB + 1);
	}
	EXPECT(errno == ENOMEM);
	return total;
}

/* Whatever one size has freed, the next must be able to have. */
static void runs_out_and_recovers(void)
{
	for (int i = 2; argument(i); i++) {
		void *head = NULL;

		EXPECT_BELOW(argument(0) * MIB, exhaust(argument(i), &head));
		free_chain(head);
	}
}

static void every_call_fails_cleanly(void)
{
	void *head = NULL, *p = filled(100, 9);
	void *big = filled(MIB, 9);

	for (size_t size = MIB; size >= 8; size -= size / 16 + 1)
		exhaust(size, &head);

	EXPECT(!calloc(1, 5000) && !realloc(p, 5000) && !valloc(MIB));
	EXPECT(posix_memalign(&p, 64, 5000) == ENOMEM);
	EXPECT(!realloc(big, 8 * MIB) && is_filled(big, 9, MIB));
	EXPECT(is_filled(p, 9, 100));
	/* Shrinking needs no memory. */
	big = realloc(big, 2000);
	EXPECT(big && is_filled(big, 9, 2000));

	free_chain(head);
	EXPECT(realloc(big, 8 * MIB) && calloc(1, 5000));
}

/* One block, as a growing buffer or vector: no room for old and new at once. */
static void one_block_grows_to_the_limit(void)
{
	size_t size = 0;
	char *p = NULL, *grown;

	while ((grown = realloc(p, size + MIB))) {
		p = grown;
		p[size] = 1 + size / MIB % 100;
		size += MIB;
		EXPECT_BELOW(size, argument(1) * MIB + 1);
	}
	EXPECT(errno == ENOMEM);
	EXPECT_BELOW(argument(0) * MIB, size);
	for (size_t at = 0; at < size; at += MIB)
		EXPECT(p[at] == (char)(1 + at / MIB % 100));
}

static pthread_barrier_t barrier;

static void *exhaust_in_thread(void *total)
{
	void *head = NULL;

	pthread_barrier_wait(&barrier);
	*(size_t *)total = exhaust(16 * KIB, &head);
	return head;
}

static void threads_run_out_together(void)
{
	size_t totals[4], sum = 0;
	pthread_t threads[4];
	void *heads[4];

	pthread_barrier_init(&barrier, NULL, COUNT(threads));
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(exhaust_in_thread, &totals[i]);
	for (size_t i = 0; i < COUNT(threads); i++) {
		pthread_join(threads[i], &heads[i]);
		sum += totals[i];
	}
	EXPECT_BELOW(argument(0) * MIB, sum);
	for (size_t i = 0; i < COUNT(threads); i++)
		free_chain(heads[i]);
	heads[0] = NULL;
	EXPECT_BELOW(argument(0) * MIB, exhaust(MIB, &heads[0]));
}

/* Prints the largest block that can be had, in MiB, up to 4096. */
static void largest_block(void)
{
	size_t mib = 0;

	for (size_t step = 4096; step && mib < 4096; step /= 2) {
		void *p = malloc((mib + step) * MIB - MIB / 2);

		mib += p ? step : 0;
		free(p);
	}
	printf("%zu\n", mib);
}

/* The free pages that earlier phases leave behind count against the limit too. */
static void resident_stays_within_the_limit(void)
{
	static const size_t sizes[] = { 64 * KIB, 1000,	    MIB,
					20000,	  40 * MIB, 300 * KIB };
	long before = resident();

	/* Rounds show that free pages are worth keeping. */
	for (int i = 0; i < 3; i++)
		free_chain(chain(4000, argument(0) * MIB / 2));
	for (size_t i = 0; i < COUNT(sizes); i++) {
		void *head = NULL, **block;

		while ((block = malloc(sizes[i]))) {
			memset(block, 1, sizes[i]);
			*block = head;
			head = block;
		}
		EXPECT(head);
		thin_chain(head, sizes[i] < MIB ? 16 : UINT32_MAX);
	}
	/* A huge page that is partly used, and the allocator's own tables. */
	EXPECT_BELOW(peak_resident() - before, (argument(0) + 4) * MIB);
}

/* Nothing is live. The third number is a size, and the fourth counts threads. */
static void idle_threads_leave_the_limit_free(void)
{
	void *head = NULL;

	free_in_idle_threads(argument(3), argument(0) * MIB * 3 / 4);
	EXPECT_BELOW(argument(0) * MIB, exhaust(argument(2), &head));
}

const struct test_case limit_cases[] = {
	{ "limit", "runs-out-and-recovers", runs_out_and_recovers },
	{ "limit", "every-call-fails-cleanly", every_call_fails_cleanly },
	{ "limit", "one-block-grows-to-the-limit",
	  one_block_grows_to_the_limit },
	{ "limit", "threads-run-out-together", threads_run_out_together },
	{ "", "largest-block", largest_block },
	{ "", "resident-stays-within-the-limit",
	  resident_stays_within_the_limit },
	{ "", "idle-threads-leave-the-limit-free",
	  idle_threads_leave_the_limit_free },
	{}
};

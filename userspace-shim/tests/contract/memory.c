// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How much memory a pattern of calls takes, as the kernel counts it. */
#include <sys/mman.h>
#include <sys/prctl.h>

#include "contract.h"

/* A block that moves may have been copied; the sum must stay linear. */
static void growing_by_small_steps(void)
{
	const size_t final_size = 16 * MIB;
	size_t moved = 0;
	char *p = NULL;

	for (size_t size = 64; size <= final_size; size += 64) {
		uintptr_t before = (uintptr_t)p;

		p = realloc(p, size);
		EXPECT(p);
		p[size - 1] = size / 64;
		if ((uintptr_t)p != before)
			moved += size;
		/* Neighbours, to keep it from always growing in place. */
		if (size % (64 * KIB) == 0)
			EXPECT(malloc(40 * KIB));
	}
	EXPECT_BELOW(moved, 10 * final_size);
	for (size_t size = 64; size <= final_size; size += 64)
		EXPECT(p[size - 1] == (char)(size / 64));
}

static void growing_a_huge_block(void)
{
	const size_t used = 64 * MIB;
	char *p = filled(used, 3);

	for (size_t size = used + MIB; size < GIB; size *= 2) {
		EXPECT(malloc(40 * MIB));
		p = realloc(p, size);
		EXPECT(p);
	}
	EXPECT(is_filled(p, 3, used));
	EXPECT_BELOW(peak_resident(), used + used / 4);
}

static void twenty_gib_untouched(void)
{
	static void *blocks[20 * GIB / MIB];

	for (size_t i = 0; i < COUNT(blocks); i++) {
		blocks[i] = malloc(MIB);
		EXPECT(blocks[i]);
	}
	EXPECT_BELOW(count_lines("/proc/self/maps", "\n"), 1000);
	EXPECT_BELOW(peak_resident(), 512 * MIB);
	for (size_t i = 0; i < COUNT(blocks); i++)
		free(blocks[i]);
}

static void tiny_process(void)
{
	long before = resident();

	for (size_t size = 16; size <= 4 * KIB; size *= 2)
		filled(size, 1);
	EXPECT_BELOW(resident() - before, MIB);
}

static pthread_barrier_t barrier;

static void *hold_a_block(void *unused)
{
	void *p = filled(100, 1);

	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	free(p);
	return NULL;
}

static void two_hundred_threads(void)
{
	pthread_t threads[200];

	pthread_barrier_init(&barrier, NULL, COUNT(threads) + 1);
	for (size_t i = 0; i < COUNT(threads); i++)
		threads[i] = start_thread(hold_a_block, NULL);
	pthread_barrier_wait(&barrier);
	EXPECT_BELOW(resident(), 16 * MIB);
	pthread_barrier_wait(&barrier);
	for (size_t i = 0; i < COUNT(threads); i++)
		pthread_join(threads[i], NULL);
}

/* The caller says what it would be without this process's malloc. */
static void thp_setting_is(void)
{
	free_chain(chain(1000, 8 * MIB));
	EXPECT(prctl(PR_GET_THP_DISABLE, 0, 0, 0, 0) == (int)argument(0));
}

static void phases_reuse_memory(void)
{
	static const size_t sizes[] = { 128, 16 * KIB, 1000, 2 * MIB };
	const size_t phase = 96 * MIB;

	for (size_t i = 0; i < COUNT(sizes); i++)
		free_chain(chain(sizes[i], phase));
	EXPECT_BELOW(peak_resident(), phase + phase / 2);
}

/* Such a block has a mapping of its own, so free pages must make way. */
static void huge_block_follows_a_phase(void)
{
	free_chain(chain(1024, 30 * MIB));
	free(filled(40 * MIB, 1));
	EXPECT_BELOW(peak_resident(), 56 * MIB);
}

/* Live blocks lie all through the heap, so it is not enough to cut its end. */
static void trim_gives_memory_back(void)
{
	long before = resident();
	void *chains[8];

	for (size_t i = 0; i < COUNT(chains); i++) {
		chains[i] = chain(100 << i, 3 * MIB);
		filled(100 << i, 1);
	}
	EXPECT_BELOW(before + 20 * MIB, resident());
	for (size_t i = 0; i < COUNT(chains); i++)
		free_chain(chains[i]);
	EXPECT(malloc_trim(0) == 1);
	EXPECT_BELOW(resident(), before + 3 * MIB);
}

static void freeing_everything_gives_most_back(void)
{
	free_chain(chain(1000, 160 * MIB));
	EXPECT_BELOW(unreclaimable(), 16 * MIB);
}

/* A server after a burst: it goes on with small requests, and never trims. */
static void unused_memory_decays(void)
{
	long before = resident();

	free_chain(chain(1000, 24 * MIB));
	for (int i = 0; i < 600 && resident() > before + (long)(8 * MIB); i++) {
		free_chain(chain(argument(0), argument(0) * argument(1)));
		usleep(50000);
	}
	EXPECT_BELOW(resident(), before + 8 * MIB);
}

#ifdef __GLIBC__
static long in_use(void)
{
	struct mallinfo2 info = mallinfo2();

	EXPECT(info.arena == info.uordblks + info.fordblks);
	return info.uordblks + info.hblkhd;
}

static void *make_chain(void *size)
{
	return chain((size_t)size, 8 * MIB);
}

static void mallinfo2_tells_the_truth(void)
{
	long before = in_use(), baseline = resident();
	struct mallinfo2 info;
	void *head;

	for (size_t size = 256; size <= 8 * MIB; size *= 8) {
		pthread_join(start_thread(make_chain, (void *)size), &head);
		EXPECT_BELOW(8 * MIB - 1, in_use() - before);
		EXPECT_BELOW(in_use() - before, 9 * MIB);
		free_chain(head);
		EXPECT_BELOW(labs(in_use() - before), 16 * KIB);
	}

	head = filled(48 * MIB, 1);
	chain(1000, 16 * MIB);
	info = mallinfo2();
	EXPECT_BELOW(labs((long)(info.arena + info.hblkhd) -
			  (resident() - baseline)),
		     5 * MIB);

	/* Past what the int of the older mallinfo() holds. */
	before = in_use();
	for (int i = 0; i < 20; i++)
		EXPECT(malloc(256 * MIB));
	EXPECT_BELOW(labs(in_use() - before - (long)(5 * GIB)), MIB);
}

/* In a static link, each of these could pull in glibc's malloc. */
static void glibc_extras(void)
{
	char *xml;
	size_t size;
	FILE *file = open_memstream(&xml, &size);

	EXPECT(mallopt(M_MMAP_THRESHOLD, MIB) == 1);
	EXPECT(!malloc_info(0, file) && malloc_info(1, file) && !fclose(file));
	EXPECT(strstr(xml, "<malloc version=\"1\">") == xml);
	EXPECT(strstr(xml, "</malloc>\n"));
	filled(1000, 1);
	EXPECT(mallinfo().uordblks == (int)mallinfo2().uordblks);
	malloc_stats();
}
#endif

const struct test_case memory_cases[] = {
	{ "memory", "growing-by-small-steps", growing_by_small_steps },
	{ "memory", "growing-a-huge-block", growing_a_huge_block },
	{ "memory", "twenty-gib-untouched", twenty_gib_untouched },
	{ "memory", "tiny-process", tiny_process },
	{ "memory", "two-hundred-threads", two_hundred_threads },
	{ "memory", "phases-reuse-memory", phases_reuse_memory },
	{ "memory", "trim-gives-memory-back", trim_gives_memory_back },
	{ "beyond", "huge-block-follows-a-phase", huge_block_follows_a_phase },
	{ "beyond", "freeing-everything-gives-most-back",
	  freeing_everything_gives_most_back },
#ifdef __GLIBC__
	{ "memory", "mallinfo2-tells-the-truth", mallinfo2_tells_the_truth },
	{ "", "glibc-extras", glibc_extras },
#endif
	{ "", "unused-memory-decays", unused_memory_decays },
	{ "", "thp-setting-is", thp_setting_is },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What each call returns, at ordinary sizes and at the edges. */
#include <ashlar/stats.h>
#include <dirent.h>

#include "contract.h"

#pragma weak ashlar_read_stats

/* Clears errno, so that it is the call that must set it. */
#define EXPECT_NO_MEMORY(call) EXPECT((errno = 0, !(call) && errno == ENOMEM))

/* One for each way in which a block can be held. */
static const size_t sizes[] = { 1,	   24,	    1000,	 20000,
				100 * KIB, 3 * MIB, 33 * MIB + 1 };

static size_t bytes_in_ashlar(void)
{
	struct ashlar_stats stats;

	EXPECT(ashlar_read_stats);
	ashlar_read_stats(&stats);
	return stats.used;
}

/* A function that was left out would hand out blocks from libc's heap. */
static void all_from_ashlar(void)
{
	size_t before = bytes_in_ashlar();
	void *blocks[10];

	EXPECT(!posix_memalign(&blocks[0], 64, MIB));
	blocks[1] = malloc(MIB);
	blocks[2] = calloc(1, MIB);
	blocks[3] = realloc(NULL, MIB);
	blocks[4] = reallocarray(NULL, 1, MIB);
	blocks[5] = aligned_alloc(64, MIB);
	blocks[6] = memalign(64, MIB);
	blocks[7] = valloc(MIB);
	blocks[8] = pvalloc(MIB);
	EXPECT(asprintf((char **)&blocks[9], "%*s", (int)MIB, "") > 0);
	EXPECT_BELOW(COUNT(blocks) * MIB, bytes_in_ashlar() - before);

	free_sized(blocks[1], MIB);
	free_aligned_sized(blocks[5], 64, MIB);
	blocks[1] = NULL;
	blocks[5] = NULL;
	for (size_t i = 0; i < COUNT(blocks); i++)
		free(blocks[i]);
	EXPECT(bytes_in_ashlar() == before);
}

static void size_zero(void)
{
	void *blocks[] = {
		malloc(0),	  malloc(0),	    calloc(0, 8),
		calloc(8, 0),	  realloc(NULL, 0), aligned_alloc(64, 0),
		memalign(MIB, 0),
	};

	for (size_t i = 0; i < COUNT(blocks); i++) {
		EXPECT(blocks[i]);
		for (size_t j = 0; j < i; j++)
			EXPECT(blocks[i] != blocks[j]);
	}
	for (size_t i = 0; i < COUNT(blocks); i++)
		free(blocks[i]);
	EXPECT(!realloc(malloc(8), 0));
	EXPECT(!malloc_usable_size(NULL));
	free(NULL);
}

static void refuse_size(size_t size)
{
	void *untouched = &size;

	EXPECT_NO_MEMORY(malloc(size));
	EXPECT_NO_MEMORY(calloc(1, size));
	EXPECT_NO_MEMORY(realloc(NULL, size));
	EXPECT_NO_MEMORY(valloc(size));
	EXPECT_NO_MEMORY(pvalloc(size));
	for (size_t align = 16; align <= GIB; align *= 4) {
		EXPECT_NO_MEMORY(memalign(align, size));
		EXPECT_NO_MEMORY(aligned_alloc(align, size));
		EXPECT(posix_memalign(&untouched, align, size) == ENOMEM);
	}
	EXPECT(untouched == &size);
}

static void sizes_near_the_maximum(void)
{
	for (size_t less = 0; less < 4 * GIB; less = less * 2 + 1)
		for (int shift = 0; shift < 5; shift++)
			refuse_size((SIZE_MAX >> shift) - less);
}

static void overflowing_products(void)
{
	for (int shift = 1; shift < 64; shift++) {
		size_t count = 1UL << shift, size = (1UL << (64 - shift)) + 1;

		EXPECT_NO_MEMORY(calloc(count, size));
		EXPECT_NO_MEMORY(reallocarray(NULL, count, size));
	}
}

static void failed_realloc_keeps_the_block(void)
{
	for (size_t i = 0; i < COUNT(sizes); i++) {
		/* Or the compiler objects to both mistakes. */
		void *volatile p = filled(sizes[i], 7);
		volatile size_t half = 4 * GIB;

		for (int shift = 0; shift < 5; shift++)
			EXPECT_NO_MEMORY(realloc(p, SIZE_MAX >> shift));
		EXPECT_NO_MEMORY(reallocarray(p, half, half));
		EXPECT(is_filled(p, 7, sizes[i]));
		free(p);
	}
}

static void success_keeps_errno(void)
{
	for (size_t i = 0; i < COUNT(sizes); i++) {
		void *blocks[24];

		errno = EDOM;
		for (size_t j = 0; j < COUNT(blocks); j++)
			blocks[j] = malloc(sizes[i]);
		for (size_t j = 0; j < COUNT(blocks); j++) {
			free(blocks[j]);
			EXPECT(*(volatile int *)&errno == EDOM);
		}
	}
}

static void expect_aligned(char *p, size_t align, size_t size)
{
	EXPECT(p && !((uintptr_t)p % align) && !((uintptr_t)p % 16));
	EXPECT(malloc_usable_size(p) >= size);
	if (size) {
		p[0] = 1;
		p[malloc_usable_size(p) - 1] = 1;
	}
}

static void every_block_is_aligned_to_16(void)
{
	for (size_t size = 0; size < 200 * KIB; size += 1 + size / 64) {
		void *blocks[] = { malloc(size), malloc(size), calloc(1, size),
				   realloc(malloc(1), size + 1),
				   memalign(1, size) };

		for (size_t i = 0; i < COUNT(blocks); i++) {
			expect_aligned(blocks[i], 16, size);
			free(blocks[i]);
		}
	}
}

static void any_alignment_up_to_1_gib(void)
{
	size_t page = getpagesize();
	void *p;

	for (size_t align = 8; align <= GIB; align *= 2) {
		for (size_t i = 0; i < COUNT(sizes) - 1; i++) {
			char *a = memalign(align, sizes[i]);
			char *b = aligned_alloc(align, sizes[i]);

			EXPECT(!posix_memalign(&p, align, sizes[i]));
			expect_aligned(a, align, sizes[i]);
			expect_aligned(b, align, sizes[i]);
			expect_aligned(p, align, sizes[i]);
			a = realloc(a, 2 * sizes[i]);
			EXPECT(a && *a == 1);
			free(a);
			free(b);
			free(p);
		}
	}
	expect_aligned(valloc(1), page, 1);
	expect_aligned(pvalloc(page + 1), page, 2 * page);
	expect_aligned(memalign(48, 1), 64, 1);

	EXPECT(posix_memalign(&p, 0, 1) == EINVAL);
	EXPECT(posix_memalign(&p, 4, 1) == EINVAL);
	EXPECT(posix_memalign(&p, 48, 1) == EINVAL);
	EXPECT(posix_memalign(&p, 1UL << 63, 1) == ENOMEM);
}

/* Every other block stays, so that freed ranges end in the middle of pages. */
static void calloc_returns_zeroes(void)
{
	static void *blocks[2048];

	for (size_t i = 0; i < COUNT(sizes); i++) {
		size_t size = sizes[i], count = 8 * MIB / size + 1;

		if (count > COUNT(blocks))
			count = COUNT(blocks);
		for (size_t j = 0; j < count; j++)
			blocks[j] = filled(size, 0xff);
		for (int trim = 0; trim < 2; trim++) {
			for (size_t j = 0; j < count; j += 2)
				free(blocks[j]);
			if (trim)
				malloc_trim(0);
			for (size_t j = 0; j < count; j += 2) {
				blocks[j] = calloc(1, size);
				EXPECT(is_filled(blocks[j], 0, size));
				memset(blocks[j], 0xff, size);
			}
		}
		for (size_t j = 0; j < count; j++) {
			EXPECT(is_filled(blocks[j], 0xff, size));
			free(blocks[j]);
		}
	}
}

static void realloc_keeps_the_contents(void)
{
	static const size_t steps[] = {
		1,	   40000,	 100,	       MIB,
		50000,	   33 * MIB + 1, 70 * MIB + 5, 34 * MIB + 9,
		200 * MIB, 3 * MIB,	 20,
	};
	size_t old_size = 1;
	char *p = filled(1, 0);

	/* Each block has the step's number at its start, and every 4093 bytes. */
	for (size_t i = 1; i < COUNT(steps); i++) {
		size_t size = steps[i] < 36 * MIB ? steps[i] : 36 * MIB;

		p = realloc(p, steps[i]);
		EXPECT(p);
		for (size_t at = 0; at < size; at += 4093) {
			EXPECT(at >= old_size || p[at] == (char)(i - 1));
			p[at] = i;
		}
		p[steps[i] - 1] = i;
		old_size = size;
	}
	free(p);
}

/* Blocks that overlapped, or lost pages to a trim, would lose their filling. */
static void random_calls(void)
{
	static struct {
		void *p;
		size_t size;
	} slots[255];
	uint64_t seed = 1;

	for (int step = 0; step < 12000; step++) {
		int i = next_random(&seed) % COUNT(slots);
		size_t size = 1 + next_random(&seed) % (2 << step % 18);
		size_t kept = size < slots[i].size ? size : slots[i].size;
		void *p = slots[i].p;

		EXPECT(is_filled(p, i + 1, slots[i].size));
		switch (next_random(&seed) % 3) {
		case 0:
			p = realloc(p, size);
			EXPECT(p && is_filled(p, i + 1, kept));
			break;
		case 1:
			free(p);
			p = calloc(size, 1);
			EXPECT(p && is_filled(p, 0, size));
			break;
		default:
			free(p);
			p = memalign(1 << next_random(&seed) % 18, size);
			EXPECT(p);
		}
		slots[i].p = memset(p, i + 1, malloc_usable_size(p));
		slots[i].size = size;
		if (step % 500 == 0)
			malloc_trim(0);
	}
}

static void libc_allocates_too(void)
{
	char *path = realpath("/", NULL), *line = NULL;
	DIR *dir = opendir(path);
	size_t size = 0;
	FILE *file;

	EXPECT(dir && readdir(dir) && !closedir(dir));
	free(path);
	file = open_memstream(&line, &size);
	EXPECT(fprintf(file, "%100000d", 1) == 100000 && !fclose(file));
	line = realloc(line, MIB);
	EXPECT(strlen(line) == 100000);
	free(line);
}

const struct test_case call_cases[] = {
	{ "", "all-from-ashlar", all_from_ashlar },
	{ "calls", "size-zero", size_zero },
	{ "calls", "sizes-near-the-maximum", sizes_near_the_maximum },
	{ "calls", "overflowing-products", overflowing_products },
	{ "calls", "failed-realloc-keeps-the-block",
	  failed_realloc_keeps_the_block },
	{ "calls", "success-keeps-errno", success_keeps_errno },
	{ "calls", "every-block-is-aligned-to-16",
	  every_block_is_aligned_to_16 },
	{ "calls", "any-alignment-up-to-1-gib", any_alignment_up_to_1_gib },
	{ "calls", "calloc-returns-zeroes", calloc_returns_zeroes },
	{ "calls", "realloc-keeps-the-contents", realloc_keeps_the_contents },
	{ "calls", "random-calls", random_calls },
	{ "calls", "libc-allocates-too", libc_allocates_too },
	{}
};

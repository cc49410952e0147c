// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Which memory is given huge pages, and that none is read to find that out. */
#include <fcntl.h>
#include <sys/mman.h>

#include "contract.h"

/* The bytes of the mappings that have @flag, of those that overlap a range. */
static size_t flagged_within(const char *flag, uintptr_t from, uintptr_t to)
{
	FILE *smaps = fopen("/proc/self/smaps", "r");
	uintptr_t start = 0, end = 0;
	char line[4096], *rest;
	size_t total = 0;

	EXPECT(smaps);
	while (fgets(line, sizeof(line), smaps)) {
		uintptr_t number = strtoul(line, &rest, 16);

		if (*rest == '-') {
			start = number;
			end = strtoul(rest + 1, NULL, 16);
		}
		if (!strncmp(line, "VmFlags:", 8) && strstr(line, flag) &&
		    start < to && from < end)
			total += end - start;
	}
	fclose(smaps);
	return total;
}

long advised_huge(void)
{
	return flagged_within(" hg", 0, UINTPTR_MAX);
}

/* The numbers say whether there is advice for huge pages, and against them. */
static void huge_page_advice(void)
{
	uintptr_t last = (uintptr_t)chain(1000, 8 * MIB);

	EXPECT(!!flagged_within(" hg", last, last + 1) == argument(0));
	EXPECT(!!flagged_within(" nh", last, last + 1) == argument(1));
}

/* Advice against huge pages would also turn off the smaller sizes (mTHP). */
static void first_block_gets_no_advice(void)
{
	size_t size = argument(0) * MIB;
	uintptr_t block = (uintptr_t)malloc(size);

	EXPECT(block && !flagged_within(" nh", block, block + size));
	EXPECT(!flagged_within(" hg", block, block + size));
}

/* Prints them, for so many MiB in blocks of a size. */
static void faults_to_fill(void)
{
	long before = page_faults();

	chain(argument(0), argument(1) * MIB);
	printf("%ld\n", page_faults() - before);
}

static void huge_page_share(void)
{
	long advised;

	chain(argument(0), argument(1) * MIB);
	advised = advised_huge();
	EXPECT_BELOW(argument(2) * MIB, advised + 1);
	EXPECT_BELOW(advised, argument(3) * MIB);
}

/* Pageblocks that have gone back are huge pages again when they are next used. */
static void huge_page_share_after_purges(void)
{
	chain(1000, 16 * MIB);
	for (int round = 0; round < 10; round++) {
		free(filled(3 * MIB, 1));
		malloc_trim(0);
	}
	huge_page_share();
}

/* Blocks of a size are all allocated, and then filled with a byte. Prints faults. */
static void faults_to_fill_later(void)
{
	static char *blocks[1024];
	size_t count = argument(1) * MIB / argument(0);
	long before = page_faults();

	EXPECT(count <= COUNT(blocks));
	for (size_t i = 0; i < count; i++)
		EXPECT((blocks[i] = malloc(argument(0))));
	for (size_t i = 0; i < count; i++)
		memset(blocks[i], argument(2), argument(0));
	printf("%ld\n", page_faults() - before);
}

/* Prints the KiB that are advised after blocks have been filled with a byte. */
static void advice_after_filling(void)
{
	for (int i = 0; i < 1024; i++)
		filled(64 * KIB, argument(0));
	printf("%ld\n", advised_huge() / (long)KIB);
}

/*
 * A read would map the page of zeroes, or wait for a userfaultfd's handler. So
 * blocks that the program has not touched must have no page but on huge pages,
 * which the caller has turned off.
 */
static void live_blocks_are_not_read(void)
{
	static unsigned char pages[4 * MIB / (4 * KIB)];
	const size_t size = 4 * MIB;
	char *blocks[4];

	for (size_t i = 0; i < COUNT(blocks); i++) {
		EXPECT((blocks[i] = aligned_alloc(getpagesize(), size)));
		EXPECT(!madvise(blocks[i], size, MADV_DONTNEED));
		free_chain(chain(1000 << 3 * i, 16 * MIB));
		free(calloc(1, 40 * MIB));
	}
	malloc_trim(0);
	for (size_t i = 0; i < COUNT(blocks); i++) {
		EXPECT(!mincore(blocks[i], size, pages));
		for (size_t page = 0; page < size / getpagesize(); page++)
			EXPECT(!(pages[page] & 1));
	}
}

/* From the kernel's ABI: bits of /proc/PID/pagemap and of /proc/kpageflags. */
#define PAGE_PRESENT (1ULL << 63)
#define PAGE_FRAME ((1ULL << 55) - 1)
#define PART_OF_HUGE_PAGE (1ULL << 22)

/* A huge page that is mapped only in part is held whole, unless it is split. */
static void trimmed_huge_pages_are_split(void)
{
	int map = open("/proc/self/pagemap", O_RDONLY);
	int flags = open("/proc/kpageflags", O_RDONLY);
	long survivors = 0, on_huge = 0;
	uint64_t entry;
	void *kept;

	if (flags < 0)
		skip("cannot read the flags of physical pages");
	kept = chain(argument(0), 64 * MIB);
	if (on_huge_pages() < (long)(8 * MIB))
		skip("there are no huge pages to be had");
	kept = thin_chain(kept, 2 * MIB / argument(0));
	malloc_trim(0);
	for (; kept; kept = *(void **)kept, survivors++) {
		EXPECT(pread(map, &entry, sizeof(entry),
			     (uintptr_t)kept / getpagesize() * sizeof(entry)) >
		       0);
		EXPECT(entry & PAGE_PRESENT);
		EXPECT(pread(flags, &entry, sizeof(entry),
			     (entry & PAGE_FRAME) * sizeof(entry)) > 0);
		on_huge += !!(entry & PART_OF_HUGE_PAGE);
	}
	EXPECT_BELOW(on_huge, survivors / 8);
}

const struct test_case advice_cases[] = {
	{ "", "huge-page-advice", huge_page_advice },
	{ "", "first-block-gets-no-advice", first_block_gets_no_advice },
	{ "", "faults-to-fill", faults_to_fill },
	{ "", "huge-page-share", huge_page_share },
	{ "", "huge-page-share-after-purges", huge_page_share_after_purges },
	{ "", "faults-to-fill-later", faults_to_fill_later },
	{ "", "advice-after-filling", advice_after_filling },
	{ "", "live-blocks-are-not-read", live_blocks_are_not_read },
	{ "", "trimmed-huge-pages-are-split", trimmed_huge_pages_are_split },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Which memory is given huge pages, or is faulted in early. */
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
	advised = flagged_within(" hg", 0, UINTPTR_MAX);
	EXPECT_BELOW(argument(2) * MIB, advised + 1);
	EXPECT_BELOW(advised, argument(3) * MIB);
}

/* Pages that were faulted in early and have gone back are no longer untouched. */
static void huge_page_share_after_purges(void)
{
	chain(1000, 16 * MIB);
	for (int round = 0; round < 10; round++) {
		free(filled(3 * MIB, 1));
		malloc_trim(0);
	}
	huge_page_share();
}

/* What a block that is never touched adds to resident memory. */
static long cost_untouched(size_t size)
{
	long before = resident();

	EXPECT(malloc(size));
	return resident() - before;
}

static void faulting_ahead(void)
{
	const size_t dense = 24 * MIB;
	long ahead = 0;

	EXPECT_BELOW(cost_untouched(8 * MIB), MIB);
	filled(dense, 1);
	for (int i = 0; i < 8; i++)
		ahead += cost_untouched(8 * MIB);
	EXPECT_BELOW(MIB, ahead);
	EXPECT_BELOW(ahead, dense / 6 + 4 * MIB);
	EXPECT_BELOW(cost_untouched(8 * MIB), MIB);
}

const struct test_case advice_cases[] = {
	{ "", "huge-page-advice", huge_page_advice },
	{ "", "first-block-gets-no-advice", first_block_gets_no_advice },
	{ "", "faults-to-fill", faults_to_fill },
	{ "", "huge-page-share", huge_page_share },
	{ "", "huge-page-share-after-purges", huge_page_share_after_purges },
	{ "", "faulting-ahead", faulting_ahead },
	{}
};

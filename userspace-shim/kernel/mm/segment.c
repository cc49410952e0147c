// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Segments, and what the system is told about their pages. */
#include <linux/sizes.h>

#include "address_space.h"
#include "checker.h"
#include "../os/decommit.h"
#include "../os/os.h"
#include "segment.h"

/* Slabs and other small runs get touched. Of a larger one we cannot tell. */
#define DENSE_PAGES (SZ_256K / PAGE_SIZE)

/*
 * One call faults in small pages at 0.6 of the cost of touching each. It is
 * not made until the process has shown that it is not a tiny one.
 */
#define POPULATE_PAGES (SZ_128K / PAGE_SIZE)
#define POPULATE_FROM (HEADER_PAGES + SZ_512K / PAGE_SIZE)

static_assert(SEGMENT_PAGES <= U16_MAX);
static_assert(SEGMENT_PAGES / BLOCK_PAGES <= BITS_PER_LONG);
static_assert(HEADER_PAGES < BLOCK_PAGES);

/* The bits of @page's group from @page up to @end. */
static unsigned long group_mask(unsigned int page, unsigned int end)
{
	unsigned long mask = ~0UL << page % BITS_PER_LONG;

	if (page / BITS_PER_LONG == end / BITS_PER_LONG)
		mask &= BIT(end % BITS_PER_LONG) - 1;
	return mask;
}

static unsigned int next_group(unsigned int page)
{
	return ALIGN(page + 1, BITS_PER_LONG);
}

void pages_set(struct segment *segment, unsigned int first, unsigned int count,
	       enum page_flag flag, bool value)
{
	unsigned int end = first + count;

	for (unsigned int page = first; page < end; page = next_group(page)) {
		unsigned long *bits =
			&segment->groups[page / BITS_PER_LONG].flags[flag];
		unsigned long mask = group_mask(page, end);

		*bits = value ? *bits | mask : *bits & ~mask;
	}
}

struct page_census pages_survey(const struct segment *segment,
				unsigned int first, unsigned int count,
				enum page_flag flag)
{
	struct page_census census = { 0 };
	unsigned int end = first + count;

	for (unsigned int page = first; page < end; page = next_group(page)) {
		unsigned int base = ALIGN_DOWN(page, BITS_PER_LONG);
		unsigned long bits =
			segment->groups[page / BITS_PER_LONG].flags[flag];

		bits &= group_mask(page, end);
		if (!bits)
			continue;
		if (!census.count)
			census.first = base + __ffs(bits);
		census.end = base + __fls(bits) + 1;
		census.count += hweight_long(bits);
	}
	return census;
}

/* A segment with room for @pages, as large as the system will give. */
struct segment *segment_create(unsigned int pages, bool is_first)
{
	size_t least = ALIGN((HEADER_PAGES + pages) * PAGE_SIZE, HUGEPAGE_SIZE);
	size_t size = SEGMENT_SIZE;
	struct segment *segment;
	bool huge;

	while (!(segment = space_map(0, size))) {
		if (size == least)
			return NULL;
		size = max(size / 2, least);
	}

	/* Or a system with huge pages always on would make the choice. */
	os_advise_huge(segment, size, false);
	/* The header's block is touched now, and a tiny process stays in it. */
	huge = !is_first && (pages <= DENSE_PAGES || hugepages_look_used()) &&
	       hugepages_claim(segment, HUGEPAGE_SIZE, CLAIM_DENSE);

	segment->nr_pages = size / PAGE_SIZE;
	segment->populated = is_first ? POPULATE_FROM : 0;
	segment->started_small = is_first;
	segment->chosen = 1;
	segment->huge = huge;
	pages_set(segment, 0, HEADER_PAGES, PAGE_USED, true);
	checker_add_segment(segment);
	return segment;
}

void segment_destroy(struct segment *segment)
{
	checker_remove_segment(segment, segment->nr_pages * PAGE_SIZE);
	space_unmap(segment, segment->nr_pages * PAGE_SIZE);
}

/* The pages from @nr_pages on are free, and in no run. */
void segment_shorten(struct segment *segment, unsigned int nr_pages)
{
	size_t size = (segment->nr_pages - nr_pages) * PAGE_SIZE;

	checker_allow(page_start(segment, nr_pages), size);
	space_unmap(page_start(segment, nr_pages), size);
	segment->nr_pages = nr_pages;
	segment->huge &= blocks_of(0, nr_pages);
}

static void populate_ahead(struct segment *segment, unsigned int first,
			   unsigned int end)
{
	first = ALIGN_DOWN(max(first, segment->populated), POPULATE_PAGES);
	segment->populated = ALIGN(end, POPULATE_PAGES);
	os_populate(page_start(segment, first),
		    (segment->populated - first) * PAGE_SIZE);
}

/*
 * A vector that has doubled fills half of its new block at once. So fault in
 * that half, but no more than the program has filled since it last fell short.
 */
static void populate_half(struct segment *segment, unsigned int first,
			  unsigned int count)
{
	static void *last_middle;
	static size_t filled;
	void *start = page_start(segment, first);
	size_t half = whole_pages(&start, count / 2 * PAGE_SIZE);

	if (filled && !os_is_resident(last_middle))
		filled = 0;
	if (filled && blocks_of(first, count / 2) & ~segment->huge)
		os_populate(start, min(half, filled));
	filled += half;
	last_middle = start + half;
}

void segment_back(struct segment *segment, unsigned int first,
		  unsigned int count)
{
	unsigned long blocks = blocks_of(first, count);
	unsigned long open = blocks & ~segment->chosen;
	unsigned long last = blocks_of(segment->nr_pages - 1, 1);
	bool dense = count <= DENSE_PAGES;
	enum claim kind = dense ? CLAIM_DENSE : CLAIM_SPARSE;

	segment->chosen |= open;
	/* Small runs fill what a large one leaves over, and would fault it in. */
	if (!dense && open & last && first + count < segment->nr_pages &&
	    !hugepages_look_used())
		open &= ~last;
	while (open) {
		unsigned int block = __ffs(open);
		unsigned int length = __ffs(~(open >> block));
		unsigned long stretch = GENMASK(block + length - 1, block);
		void *start = page_start(segment, block * BLOCK_PAGES);
		size_t taken =
			hugepages_claim(start, length * HUGEPAGE_SIZE, kind);

		segment->huge |= (BIT(taken / HUGEPAGE_SIZE) - 1) << block;
		open &= ~stretch;

		/* The oldest objects, and the page array, are the busiest. */
		if (segment->started_small && segment->huge & stretch &&
		    hugepages_collapse(segment)) {
			segment->started_small = false;
			segment->huge |= 1;
		}
	}

	if (!dense)
		populate_half(segment, first, count);
	else if (first + count > segment->populated &&
		 !(blocks & segment->huge))
		populate_ahead(segment, first, first + count);
}

/*
 * calloc() will rely on the pages being gone, so a canary shows whether this
 * system only pretends. Once is enough. Pages that did not go are as they were.
 */
static bool discard_for_certain(void *start, size_t size)
{
	static bool proven;
	char *canary = start;

	checker_allow(start, size);
	if (proven)
		return decommit_range(start, size) > 0;
	WRITE_ONCE(*canary, 1);
	proven = decommit_range(start, size) > 0 && !READ_ONCE(*canary);
	/* Reading it left a page table, which would keep a huge page out. */
	if (proven)
		decommit_range(start, size);
	else
		WRITE_ONCE(*canary, 0);
	return proven;
}

unsigned int segment_purge(struct segment *segment, unsigned int first,
			   unsigned int count)
{
	void *start = page_start(segment, first);
	size_t size = whole_pages(&start, count * PAGE_SIZE);
	unsigned int dirty, low, high;
	unsigned long blocks;

	if (!size)
		return 0;
	first = page_index(start);
	count = size / PAGE_SIZE;
	blocks = blocks_of(first, count);

	/* Or the system would in time fill the hole to make a huge page again. */
	if (segment->huge & blocks) {
		void *block = PTR_ALIGN_DOWN(start, HUGEPAGE_SIZE);

		os_advise_huge(block, hweight_long(blocks) * HUGEPAGE_SIZE,
			       false);
		segment->huge &= ~blocks;
	}
	if (!discard_for_certain(start, size))
		return 0;

	/* Blocks that went whole are chosen afresh when they are next used. */
	low = DIV_ROUND_UP(first, BLOCK_PAGES);
	high = (first + count) / BLOCK_PAGES;
	if (low < high)
		segment->chosen &= ~GENMASK(high - 1, low);

	dirty = pages_survey(segment, first, count, PAGE_DIRTY).count;
	pages_set(segment, first, count, PAGE_DIRTY, false);
	return dirty;
}

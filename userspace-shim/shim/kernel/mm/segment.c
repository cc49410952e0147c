// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads and writes the flags of a segment's pages, which are bitmaps in groups
 * of one word.
 */
#include "segment.h"

static_assert(SEGMENT_PAGES <= U16_MAX);
static_assert(SEGMENT_PAGES / PAGEBLOCK_PAGES < BITS_PER_LONG);
static_assert(HEADER_PAGES < PAGEBLOCK_PAGES);

#define group_of(segment, page) \
	((segment)->flags[NR_GROUPS - 1 - (page) / BITS_PER_LONG])

/* Returns the bits of @page's group from @page up to @end. */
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
		unsigned long *bits = &group_of(segment, page)[flag];
		unsigned long mask = group_mask(page, end);

		*bits = value ? *bits | mask : *bits & ~mask;
	}
}

struct census pages_survey(const struct segment *segment, unsigned int first,
			   unsigned int count, enum page_flag flag)
{
	struct census census = { 0 };
	unsigned int end = first + count;

	for (unsigned int page = first; page < end; page = next_group(page)) {
		unsigned int base = ALIGN_DOWN(page, BITS_PER_LONG);
		unsigned long bits = group_of(segment, page)[flag];

		bits &= group_mask(page, end);
		if (!bits)
			continue;
		if (!census.count)
			census.first = base + __ffs(bits);
		census.end = base + __fls(bits) + 1;
		census.count += ~bits ? hweight_long(bits) : BITS_PER_LONG;
	}
	return census;
}

bool page_is_free(const struct segment *segment, unsigned int page)
{
	return segment->mapped & pageblocks_of(page, 1) &&
	       !(group_of(segment, page)[PAGE_USED] &
		 BIT(page % BITS_PER_LONG));
}

/* The search ends at the header, or at an unmapped pageblock, at the latest. */
unsigned int free_pages_start(const struct segment *segment, unsigned int end)
{
	while (page_is_free(segment, end - 1)) {
		unsigned int base = ALIGN_DOWN(end - 1, BITS_PER_LONG);
		unsigned long used = group_of(segment, base)[PAGE_USED] &
				     group_mask(base, end);

		end = used ? base + __fls(used) + 1 : base;
	}
	return end;
}

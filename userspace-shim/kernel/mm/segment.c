// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "segment.h"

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
		unsigned long *bits = &segment->flags[group_of(page)][flag];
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
		unsigned long bits = segment->flags[group_of(page)][flag];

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

void segment_touch_slots(struct segment *segment, unsigned int first,
			 unsigned int count)
{
	unsigned int last = first + count - 1;

	for (; first < last; first += 2 * (PAGE_SIZE / sizeof(struct run)))
		WRITE_ONCE(run_slot(segment, first)->touch, 0);
	WRITE_ONCE(run_slot(segment, last)->touch, 0);
}

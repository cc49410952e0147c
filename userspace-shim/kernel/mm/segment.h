/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A segment's header: the state of each of its pages. Free pages are never
 * touched, so they can be given back, or known to be zero.
 *
 * Pages are named by their index in the segment. Everything here needs the
 * zone's lock.
 */
#ifndef ASHLAR_KERNEL_MM_SEGMENT_H
#define ASHLAR_KERNEL_MM_SEGMENT_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/mm.h>

#include "hugepage.h"

#define SEGMENT_PAGES (SEGMENT_SIZE / PAGE_SIZE)
#define BLOCK_PAGES (HUGEPAGE_SIZE / PAGE_SIZE)

/* Free pages with no free neighbour. */
struct run {
	struct hlist_node node;
	u16 first;
	u16 pages;
	u16 dirty;
};

enum page_flag {
	PAGE_USED,
	/* Has been used since it was last zero, so is taken to be resident. */
	PAGE_DIRTY,
	NR_PAGE_FLAGS
};

struct page_group {
	unsigned long flags[NR_PAGE_FLAGS];
	/*
	 * Two free pages side by side are in one run, so a pair needs one slot.
	 * A run is in its first page's slot. Its last page's slot has ->first.
	 */
	struct run runs[BITS_PER_LONG / 2];
};

struct segment {
	/* First, for virt_to_page(). */
	struct page pages[SEGMENT_PAGES];
	struct list_head list;
	/* Less than SEGMENT_PAGES if address space was short. */
	unsigned int nr_pages;
	/* Small pages below this one have been faulted in ahead of use. */
	unsigned int populated;
	/* The first block has small pages only because the process was tiny. */
	bool started_small;
	/* A bit for each huge-page block: its page size is chosen; it is huge. */
	unsigned long chosen;
	unsigned long huge;
	struct page_group groups[SEGMENT_PAGES / BITS_PER_LONG];
};

#define HEADER_PAGES DIV_ROUND_UP(sizeof(struct segment), PAGE_SIZE)

static inline struct segment *segment_of(const void *address)
{
	return (struct segment *)PTR_ALIGN_DOWN(address, SEGMENT_SIZE);
}

static inline unsigned int page_index(const void *address)
{
	return (unsigned long)address % SEGMENT_SIZE / PAGE_SIZE;
}

static inline void *page_start(struct segment *segment, unsigned int page)
{
	return (void *)segment + page * PAGE_SIZE;
}

static inline bool page_is(const struct segment *segment, unsigned int page,
			   enum page_flag flag)
{
	return segment->groups[page / BITS_PER_LONG].flags[flag] &
	       BIT(page % BITS_PER_LONG);
}

static inline struct run *run_slot(struct segment *segment, unsigned int page)
{
	return &segment->groups[page / BITS_PER_LONG]
			.runs[page % BITS_PER_LONG / 2];
}

/* The huge-page blocks that have a page in the range. */
static inline unsigned long blocks_of(unsigned int first, unsigned int count)
{
	return GENMASK((first + count - 1) / BLOCK_PAGES, first / BLOCK_PAGES);
}

/* Which pages of a range have a flag: how many, all from ->first to ->end. */
struct page_census {
	unsigned int count;
	unsigned int first;
	unsigned int end;
};

void pages_set(struct segment *segment, unsigned int first, unsigned int count,
	       enum page_flag flag, bool value);
struct page_census pages_survey(const struct segment *segment,
				unsigned int first, unsigned int count,
				enum page_flag flag);

struct segment *segment_create(unsigned int pages, bool is_first);
void segment_destroy(struct segment *segment);
void segment_shorten(struct segment *segment, unsigned int nr_pages);

/* Chooses the page size for a range that is being handed out. */
void segment_back(struct segment *segment, unsigned int first,
		  unsigned int count);

/* Gives free pages back to the system. Returns how many stopped being dirty. */
unsigned int segment_purge(struct segment *segment, unsigned int first,
			   unsigned int count);

#endif /* ASHLAR_KERNEL_MM_SEGMENT_H */

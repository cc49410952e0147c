/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A segment's header: the state of each of its pages. Free pages are never
 * touched, so they can be given back, or known to be zero.
 *
 * Pages are named by their index in the segment. Their flags and runs need the
 * zone's lock.
 */
#ifndef ASHLAR_KERNEL_MM_SEGMENT_H
#define ASHLAR_KERNEL_MM_SEGMENT_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "hugepage.h"

#define SEGMENT_PAGES (SEGMENT_SIZE / PAGE_SIZE)
#define NR_GROUPS (SEGMENT_PAGES / BITS_PER_LONG)
#define BLOCK_PAGES (HUGEPAGE_SIZE / PAGE_SIZE)

/* The least to map, fault in or purge: a system call costs little beside it. */
#define WORTH_A_CALL SZ_128K

/* Free pages with no free neighbour. */
struct run {
	struct hlist_node node;
	u16 first;
	u16 pages;
	u16 dirty;
	/* Written with no lock, only to fault the slot in. */
	u16 touch;
};

enum page_flag {
	PAGE_USED,
	/* Has been used since it was last zero, so is taken to be resident. */
	PAGE_DIRTY,
	NR_PAGE_FLAGS
};

struct segment {
	/* First, for virt_to_page(). */
	struct page pages[SEGMENT_PAGES];
	/*
	 * With this gap, and the flags backwards, a tiny process finds its flags
	 * and its runs in one page.
	 */
	char gap[256];
	unsigned long flags[NR_GROUPS][NR_PAGE_FLAGS];
	struct list_head list;
	/* Those that are mapped. It grows and shrinks at its end. */
	unsigned int nr_pages;
	/* Some thread is mapping or unmapping past the end. */
	bool resizing;
	/* Another mapping lies there. */
	bool blocked;
	/* The first block has small pages only because the process was tiny. */
	bool started_small;
	/* A bit for each huge-page block: backing.c has decided about it. */
	unsigned long chosen;
	/* Those that holes.c has unmapped. */
	unsigned long holes;
	/* What it decided, if not to wait for each touch. These need no lock. */
	atomic_long_t huge;
	atomic_long_t batched;
	/*
	 * The slot of a run that ends the segment, while ->pages is not 0. So cutting
	 * large blocks from the frontier makes no page of other slots resident.
	 */
	struct run frontier;
	/*
	 * Two free pages side by side are in one run, so a pair needs one slot.
	 * A run is in its first page's slot. Its last page's slot has ->first.
	 */
	struct run runs[SEGMENT_PAGES / 2];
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

static inline unsigned int group_of(unsigned int page)
{
	return NR_GROUPS - 1 - page / BITS_PER_LONG;
}

static inline bool page_is(const struct segment *segment, unsigned int page,
			   enum page_flag flag)
{
	return segment->flags[group_of(page)][flag] & BIT(page % BITS_PER_LONG);
}

static inline struct run *run_slot(struct segment *segment, unsigned int page)
{
	return &segment->runs[page / 2];
}

/* The huge-page blocks that have a page in the range. */
static inline unsigned long blocks_of(unsigned int first, unsigned int count)
{
	return GENMASK((first + count - 1) / BLOCK_PAGES, first / BLOCK_PAGES);
}

/* They are decided about afresh when they are next used. */
static inline void segment_forget_blocks(struct segment *segment,
					 unsigned long blocks)
{
	segment->chosen &= ~blocks;
	atomic_long_andnot(blocks, &segment->huge);
	atomic_long_andnot(blocks, &segment->batched);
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

/* Faults in the slots that freeing these pages may lead to, ahead of the lock. */
void segment_touch_slots(struct segment *segment, unsigned int first,
			 unsigned int count);

#endif /* ASHLAR_KERNEL_MM_SEGMENT_H */

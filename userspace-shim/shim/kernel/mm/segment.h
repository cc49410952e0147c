/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A segment is 64 MiB of address space, of which any pageblocks may be mapped.
 * It begins with this header, which has the state of each of its pages. Free
 * pages themselves are never touched, so the kernel can have them back.
 *
 * Pages are named by their index in the segment. Every field but ->pages needs
 * the zones' lock.
 */
#ifndef ASHLAR_KERNEL_MM_SEGMENT_H
#define ASHLAR_KERNEL_MM_SEGMENT_H

#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/mm.h>

#define SEGMENT_PAGES ((unsigned int)(SEGMENT_SIZE / PAGE_SIZE))
#define PAGEBLOCK_PAGES ((unsigned int)(PAGEBLOCK_SIZE / PAGE_SIZE))
#define NR_GROUPS (SEGMENT_PAGES / BITS_PER_LONG)

/*
 * A free page is in one of three states:
 *
 *   dirty  It has been used, and stays resident.          WRITTEN | DIRTY
 *   lazy   It has been used, and the kernel may take it.  WRITTEN
 *   clean  It is zero.
 */
enum page_flag {
	/* The page is handed out, or a thread is making a system call on it. */
	PAGE_USED,
	PAGE_WRITTEN,
	PAGE_DIRTY,
	NR_PAGE_FLAGS
};

/* A free run is consecutive free pages with no free neighbour. */
struct run {
	struct hlist_node node;
	u16 first;
	u16 pages;
	/* These count its pages that have PAGE_WRITTEN and PAGE_DIRTY. */
	u16 written;
	u16 dirty;
};

struct segment {
	/* This comes first, for virt_to_page(). */
	struct page pages[SEGMENT_PAGES];
	/*
	 * The groups run backwards, so that a tiny process touches one page for
	 * them and what follows.
	 */
	unsigned long flags[NR_GROUPS][NR_PAGE_FLAGS];
	struct hlist_node node;
	struct zone *zone;
	/* This has a bit for each pageblock that is mapped, or is being mapped. */
	unsigned long mapped;
	/* These pageblocks are taken by some other mapping. */
	unsigned long blocked;
	/* These pageblocks are advised to be huge pages. */
	unsigned long huge;
	/* These are the advised pageblocks that no request has reached yet. */
	unsigned long unopened;
	/*
	 * A run is kept at half its first page's index, as no two runs start
	 * side by side.
	 */
	struct run runs[SEGMENT_PAGES / 2];
};

#define HEADER_PAGES \
	((unsigned int)DIV_ROUND_UP(sizeof(struct segment), PAGE_SIZE))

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

/* Returns a bit for each pageblock that has one of @count pages from @first. */
static inline unsigned long pageblocks_of(unsigned int first,
					  unsigned int count)
{
	return GENMASK((first + count - 1) / PAGEBLOCK_PAGES,
		       first / PAGEBLOCK_PAGES);
}

/*
 * A census counts the pages of a range that have a flag. They all lie from
 * ->first to ->end.
 */
struct census {
	unsigned int count;
	unsigned int first;
	unsigned int end;
};

struct census pages_survey(const struct segment *segment, unsigned int first,
			   unsigned int count, enum page_flag flag);
void pages_set(struct segment *segment, unsigned int first, unsigned int count,
	       enum page_flag flag, bool value);

/* Tells whether @page is free. It may lie just past the segment. */
bool page_is_free(const struct segment *segment, unsigned int page);

/*
 * Returns the first of the free pages that end at @end; or @end, if there are
 * none.
 */
unsigned int free_pages_start(const struct segment *segment, unsigned int end);

#endif /* ASHLAR_KERNEL_MM_SEGMENT_H */

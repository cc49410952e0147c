// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Each huge-page block is backed in one of three ways, as it is first used:
 *
 *   huge     prefault.c allows it, and hugepage.c finds it cheap.
 *   batched  Only prefault.c allows it. Small pages are faulted in together.
 *   lazy     The system does as it would for glibc, on each first touch.
 */
#include <linux/errno.h>
#include <linux/moduleparam.h>

#include "../os/decommit.h"
#include "../os/os.h"
#include "address_space.h"
#include "backing.h"
#include "checker.h"
#include "prefault.h"
#include "zero.h"

/* One call faults in so many small pages at 0.6 of the cost of touching each. */
#define BATCH_PAGES (WORTH_A_CALL / PAGE_SIZE)

/* A system may have no huge page to give just now, so ask again. */
#define PROBE_INTERVAL 32

static enum hugepage_mode mode;

static int mode_set(const char *value, const struct kernel_param *param)
{
	return hugepage_parse_mode(value, &mode) ? 0 : -EINVAL;
}

static const struct kernel_param_ops mode_ops = { .set = mode_set };

/* Other constructors may allocate before this one; it is here to warn early. */
static __attribute__((constructor(101))) void mode_read(void)
{
	static atomic_t done;

	if (!atomic_xchg(&done, true))
		param_load("hugepages", &mode_ops, NULL);
}

void backing_map(void *start, size_t size)
{
	mode_read();
	if (mode == HUGEPAGES_NEVER)
		os_advise_huge(start, size, false);
}

bool backing_unmap(void *start, size_t size, size_t dirty, size_t heap)
{
	prefault_forget(start, size, dirty, heap);
	if (start == segment_of(start))
		checker_remove_segment(start, size);
	else
		checker_allow(start, size);
	return space_unmap(start, size);
}

static size_t take_huge(void *start, size_t size, void *own, size_t heap)
{
	if (!size || mode == HUGEPAGES_NEVER)
		return 0;
	if (mode == HUGEPAGES_ALWAYS)
		return os_advise_huge(start, size, true) ? size : 0;
	return hugepages_take(start, size, own, heap);
}

static unsigned long blocks_in(void *start, size_t size)
{
	return (BIT(size / HUGEPAGE_SIZE) - 1)
	       << page_index(start) / BLOCK_PAGES;
}

/* The oldest objects, and the page array, are the busiest. */
static void collapse_first_block(struct segment *segment, size_t heap)
{
	if (!READ_ONCE(segment->started_small) ||
	    !hugepages_worth_collapse(heap) ||
	    !xchg(&segment->started_small, false) ||
	    !os_advise_huge(segment, HUGEPAGE_SIZE, true))
		return;
	os_collapse(segment, HUGEPAGE_SIZE);
	atomic_long_or(1, &segment->huge);
}

/*
 * For a lazy block that several requests will share. A system that has huge
 * pages always on would fault in all of it, unless it has a small one already.
 * That takes three calls, so first one fault has to be seen to fill a whole block.
 * Not so for a header: threads that meet at the frontier may each start a segment.
 */
static void keep_small(void *page)
{
	void *other_half = (void *)((unsigned long)page ^ HUGEPAGE_SIZE / 2);
	static atomic_t calls, always_on;
	long faults;

	if (mode != HUGEPAGES_AUTO || os_page_size() != PAGE_SIZE)
		return;
	if (atomic_read(&always_on) || page == segment_of(page)) {
		os_populate_small(page);
	} else if (atomic_inc_return(&calls) % PROBE_INTERVAL == 1) {
		os_populate(page, PAGE_SIZE);
		faults = os_thread_faults();
		os_populate(other_half, PAGE_SIZE);
		if (os_thread_faults() == faults)
			atomic_set(&always_on, true);
	}
}

static void choose_stretch(struct segment *segment, void *start, size_t size,
			   void *own, size_t heap)
{
	size_t allowed = mode == HUGEPAGES_ALWAYS ?
				 size :
				 prefault_allowance(start, size, own);
	size_t huge = take_huge(start, allowed, max(start, own), heap + size);

	if (!allowed && own == segment)
		keep_small(own);
	atomic_long_or(blocks_in(start, huge), &segment->huge);
	atomic_long_or(blocks_in(start + huge, allowed - huge),
		       &segment->batched);
	if (huge)
		collapse_first_block(segment, heap + size);
}

void backing_start(struct segment *segment, unsigned int pages, bool is_first,
		   size_t heap)
{
	backing_map(segment, pages * PAGE_SIZE);
	if (is_first)
		prefault_observe(segment, HUGEPAGE_SIZE);
	else
		choose_stretch(segment, segment, HUGEPAGE_SIZE, segment, heap);
	segment->started_small = is_first;
	segment->chosen = 1;
}

/*
 * Whoever starts a batch faults it in. A run of several batches may well be a
 * vector that has doubled, and so gets only its first half.
 */
static void populate(struct segment *segment, unsigned int first,
		     unsigned int count)
{
	unsigned long batched = atomic_long_read(&segment->batched);
	unsigned int end =
		first + (count > 2 * BATCH_PAGES ? count / 2 : count);

	/* The first block is a tiny process's only one, and has no allowance. */
	if (READ_ONCE(segment->started_small) && count <= 2 * BATCH_PAGES &&
	    first > HEADER_PAGES + BLOCK_PAGES / 4)
		batched |= 1;
	end = ALIGN(end, BATCH_PAGES);
	for (first = ALIGN(first, BATCH_PAGES); first < end;) {
		unsigned int stop =
			min_t(u32, end, ALIGN(first + 1, BLOCK_PAGES));

		if (batched & blocks_of(first, 1))
			os_populate(page_start(segment, first),
				    (stop - first) * PAGE_SIZE);
		first = stop;
	}
}

void backing_choose(struct segment *segment, unsigned int first,
		    unsigned int count, unsigned long open, size_t heap)
{
	unsigned long shared = (first + count) % BLOCK_PAGES ?
				       open & blocks_of(first + count, 1) :
				       0;

	while (open) {
		unsigned int block = __ffs(open);
		size_t size = __ffs(~(open >> block)) * HUGEPAGE_SIZE;
		void *start = page_start(segment, block * BLOCK_PAGES);

		choose_stretch(segment, start, size, page_start(segment, first),
			       heap);
		open &= ~blocks_in(start, size);
	}
	populate(segment, first, count);

	shared &= ~atomic_long_read(&segment->huge) &
		  ~atomic_long_read(&segment->batched);
	/* The next request starts here, where glibc would put a header. */
	if (shared)
		keep_small(page_start(segment, first + count));
}

void backing_choose_area(void *area, size_t old_size, size_t size, bool *huge,
			 size_t heap)
{
	void *start = area + ALIGN(old_size, HUGEPAGE_SIZE);
	void *end = area + ALIGN_DOWN(size, HUGEPAGE_SIZE);
	size_t lead = os_page_size(), taken = 0;
	bool advised = *huge;

	if (!old_size)
		backing_map(area - lead, lead + size);
	if (start >= end || mode == HUGEPAGES_NEVER)
		return;
	if (mode == HUGEPAGES_ALWAYS ||
	    prefault_allows_all(start, end - start)) {
		/* Parts that were each first touched while apart never join. */
		WRITE_ONCE(*(size_t *)(area - lead), *huge);
		taken = take_huge(start, end - start, start,
				  heap + (end - start));
		advised = true;
	}
	*huge = start + taken == end;
	/* The same advice throughout makes it one mapping again, as mremap() needs. */
	if (advised)
		os_advise_huge(area - lead, lead + size, *huge);
}

/* Some emulators accept the call and do nothing, which calloc() must not trust. */
static bool discard_works(void)
{
	static atomic_t proven;
	char *page;

	if (atomic_read(&proven))
		return true;
	page = os_map(NULL, os_page_size());
	if (!page)
		return false;
	WRITE_ONCE(*page, 1);
	if (!os_discard(page, os_page_size()) && !READ_ONCE(*page))
		atomic_set(&proven, true);
	os_unmap(page, os_page_size());
	return atomic_read(&proven);
}

bool backing_purge(struct segment *segment, unsigned int first,
		   unsigned int count)
{
	unsigned long blocks = blocks_of(first, count);
	void *start = page_start(segment, first),
	     *end = start + count * PAGE_SIZE;
	void *whole = start;
	size_t size = whole_pages(&whole, end - start);

	/* Or the system would in time fill the hole to make a huge page again. */
	if (atomic_long_read(&segment->huge) & blocks)
		os_advise_huge(PTR_ALIGN_DOWN(start, HUGEPAGE_SIZE),
			       hweight_long(blocks) * HUGEPAGE_SIZE, false);
	atomic_long_andnot(blocks, &segment->huge);
	atomic_long_andnot(blocks, &segment->batched);

	checker_allow(start, end - start);
	if (!size || !discard_works() || os_discard(whole, size)) {
		whole = start;
		size = 0;
	}
	clear_pages(start, whole - start);
	clear_pages(whole + size, end - whole - size);
	checker_forbid(start, end - start);
	return size;
}

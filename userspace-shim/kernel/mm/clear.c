// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Dirty pages are zeroed by reading them, and writing to those that need it. But
 * where few were ever touched, purging them is cheaper. glibc gives such pages
 * back too, so a wrong guess costs its price.
 */
#include <linux/hash.h>

#include "../os/os.h"
#include "backing.h"
#include "checker.h"
#include "clear.h"
#include "prefault.h"
#include "zero.h"

#define NR_PROBES 4

/* The largest block freed so far. */
static size_t largest;
static bool largest_was_sparse;
/* Only a program that clears large blocks pays for finding out. */
static bool clears_large;

void clear_note_free(void *start, size_t size)
{
	if (size < WORTH_A_CALL || size <= READ_ONCE(largest))
		return;
	WRITE_ONCE(largest, size);
	/* Reading a page costs about a quarter of faulting it in. */
	WRITE_ONCE(largest_was_sparse,
		   READ_ONCE(clears_large) &&
			   prefault_sample(start, size) < size / 4);
}

/*
 * Whether reading a few pages at random faults every time. The more of them a
 * program touches, the sooner a probe meets one; they are then read, and stay.
 */
static bool is_absent(void *start, size_t size)
{
	long faults = os_thread_faults();

	for (int i = 0; i < NR_PROBES; i++)
		READ_ONCE(*(char *)(start + hash_64(faults + i, 32) % size));
	return os_thread_faults() - faults >= NR_PROBES;
}

static bool cheaper_to_purge(void *start, size_t span, size_t size)
{
	if (span < WORTH_A_CALL)
		return false;
	if (!READ_ONCE(clears_large))
		WRITE_ONCE(clears_large, true);
	/* A table that is larger than all before it is likely to be like the last. */
	if (size > READ_ONCE(largest) && READ_ONCE(largest_was_sparse))
		return true;
	return span >= HUGEPAGE_SIZE && is_absent(start, span);
}

void clear_dirty(struct segment *segment, struct page_census dirty, size_t size)
{
	size_t span = (dirty.end - dirty.first) * PAGE_SIZE;
	void *start = page_start(segment, dirty.first);

	if (!cheaper_to_purge(start, span, size)) {
		clear_pages(start, span);
		return;
	}
	prefault_forget(start, span, 0, SIZE_MAX);
	backing_purge(segment, dirty.first, dirty.end - dirty.first);
	checker_allow(start, span);
}

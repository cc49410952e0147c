// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Maps, resizes and unmaps vmalloc areas. Each is a mapping of its own, with no
 * advice about huge pages.
 */
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/string.h>

#include "../os/os.h"
#include "address_space.h"
#include "checker.h"
#include "decay.h"
#include "hugepage.h"
#include "page_alloc.h"
#include "vmalloc.h"

/*
 * A block that grows to this size becomes an area, and is never copied again.
 * As in glibc, the threshold rises past each area that is freed, since a loop
 * would otherwise fault in each new area afresh.
 */
static size_t threshold = PAGEBLOCK_SIZE;

static size_t mapping_size(size_t size)
{
	return ALIGN(size, os_page_size());
}

static void *area_map(size_t size)
{
	void *area = space_map(mapping_size(size), true);

	if (area)
		return area;
	pages_trim();
	return space_map(mapping_size(size), true);
}

static void count_growth(long bytes)
{
	decay_count_mapped(bytes);
	if (bytes > 0)
		decay_make_room(bytes);
}

bool vmalloc_suits(size_t size)
{
	return size >= READ_ONCE(threshold);
}

void *__vmalloc(unsigned long size, gfp_t gfp)
{
	void *area = size && size <= LONG_MAX ? area_map(size) : NULL;

	might_sleep();
	if (!area)
		return NULL;
	count_growth(size);
	hugepages_advise(area, mapping_size(size), false);
	return area;
}

void vfree_sized(void *area, size_t size)
{
	might_sleep();
	if (size >= READ_ONCE(threshold) && size <= PAGE_SIZE << MAX_PAGE_ORDER)
		WRITE_ONCE(threshold, size + 1);
	count_growth(-size);
	space_unmap(area, mapping_size(size));
}

/*
 * Moves an area to a larger mapping. A move that fails may have unmapped its
 * target, and another thread may have mapped something there since. So the
 * target is marked, and unmapped only if the mark is still there.
 */
static void *area_move(void *area, size_t old_size, size_t size)
{
	void *target = area_map(size);
	int mark = os_random() | 1;

	if (!target)
		return NULL;
	*(int *)target = mark;
	if (!os_remap(area, mapping_size(old_size), mapping_size(size),
		      target)) {
		space_count(-mapping_size(old_size));
		return target;
	}
	if (os_word_is(target, mark))
		os_unmap(target, mapping_size(size));
	space_count(-mapping_size(size));
	return NULL;
}

static void *area_grow(void *area, size_t old_size, size_t size)
{
	size_t from = mapping_size(old_size), to = mapping_size(size);
	int error = os_remap(area, from, to, NULL);
	void *moved = error == -ENOMEM ? area_move(area, old_size, size) : NULL;

	/*
	 * A move that found no room has trimmed the heap, so growing in place
	 * may work now.
	 */
	if (error == -ENOMEM && !moved)
		error = os_remap(area, from, to, NULL);
	if (error)
		return moved;
	space_count(to - from);
	return area;
}

void *vremap(void *area, size_t old_size, size_t size, gfp_t gfp)
{
	size_t from = mapping_size(old_size), to = mapping_size(size);

	/*
	 * Shrinking does not use mremap(), with which some emulators unmap the
	 * wrong pages.
	 */
	if (to < from)
		space_unmap(area + to, from - to);
	else if (to > from)
		area = area_grow(area, old_size, size);
	if (!area)
		return NULL;

	/* The old last page may hold bytes from before a shrink. */
	if (size > old_size && gfp & __GFP_ZERO)
		memset(area + old_size, 0, -old_size % os_page_size());
	count_growth(size - old_size);
	return area;
}

void *vmalloc_from_run(void *run, size_t old_size, size_t size, gfp_t gfp)
{
	void *area = __vmalloc(size, gfp);

	for (size_t done = 0; area && done < old_size; done += PAGEBLOCK_SIZE) {
		size_t piece = min(old_size - done, PAGEBLOCK_SIZE);

		checker_allow(run + done, piece);
		memcpy(area + done, run + done, piece);
		free_pages_exact(run + done, piece);
		decay_make_room(piece);
	}
	return area;
}

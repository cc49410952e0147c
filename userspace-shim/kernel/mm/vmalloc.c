// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A vmalloc area is a mapping of its own. A page before it, the header, says
 * whether it has huge pages. Touching that would double the cost of a sparse area,
 * so it is left alone while no area has any.
 */
#include <linux/errno.h>
#include <linux/string.h>

#include "../os/os.h"
#include "address_space.h"
#include "checker.h"
#include "decay.h"
#include "hugepage.h"
#include "page_alloc.h"
#include "runs.h"
#include "vmalloc.h"

static atomic_long_t huge_bytes;

/*
 * A block that grows to this size becomes an area, and is never copied again. As
 * in glibc, it rises past each area that is freed: a loop would fault in each anew.
 */
static size_t threshold = PAGEBLOCK_SIZE;

static size_t *header_of(const void *area)
{
	return (size_t *)(area - os_page_size());
}

static size_t mapping_size(size_t size)
{
	return os_page_size() + ALIGN(size, os_page_size());
}

static void *area_map(size_t size)
{
	size_t lead = os_page_size();
	void *area = space_map(lead, ALIGN(size, lead));

	if (area)
		return area;
	pages_trim();
	return space_map(lead, ALIGN(size, lead));
}

static bool is_huge(const void *area)
{
	return atomic_long_read(&huge_bytes) && *header_of(area);
}

static bool risk(size_t size)
{
	return hugepages_risk_more(size, READ_ONCE(zones.used) * PAGE_SIZE);
}

/* All of an area has the same advice, since mremap() needs it to be one mapping. */
static void set_huge(void *area, size_t size, bool huge)
{
	if (!huge)
		os_advise_huge(header_of(area), mapping_size(size), false);
	*header_of(area) = huge;
	if (huge)
		atomic_long_add(size, &huge_bytes);
}

static void back_area(void *area, size_t size, bool wanted)
{
	size_t whole = ALIGN_DOWN(size, PAGEBLOCK_SIZE);

	if (!hugepages_advise(header_of(area), mapping_size(size),
			      wanted && whole && risk(size)))
		return;
	/* Parts that were each first touched while apart would never join again. */
	WRITE_ONCE(*header_of(area), false);
	set_huge(area, size,
		 !whole || hugepages_open(area, whole, area) == whole);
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
	back_area(area, size, !(gfp & __GFP_ZERO));
	return area;
}

void vfree_sized(void *area, size_t size)
{
	might_sleep();
	if (size >= READ_ONCE(threshold) && size <= PAGE_SIZE << MAX_PAGE_ORDER)
		WRITE_ONCE(threshold, size + 1);
	if (is_huge(area))
		atomic_long_sub(size, &huge_bytes);
	count_growth(-size);
	space_unmap(header_of(area), mapping_size(size));
}

/*
 * A move that fails may have unmapped its target, and another thread may have
 * mapped something there since. So the target is marked, and unmapped only if
 * the mark is still there.
 */
static void *area_move(void *area, size_t old_size, size_t size)
{
	void *target = area_map(size);
	int mark = os_random() | 1;

	if (!target)
		return NULL;
	*(int *)header_of(target) = mark;
	if (!os_remap(header_of(area), mapping_size(old_size),
		      mapping_size(size), header_of(target))) {
		space_count(-mapping_size(old_size));
		return target;
	}
	if (os_word_is((int *)header_of(target), mark))
		os_unmap(header_of(target), mapping_size(size));
	space_count(-mapping_size(size));
	return NULL;
}

static void *area_grow(void *area, size_t old_size, size_t size)
{
	size_t from = mapping_size(old_size), to = mapping_size(size);
	int error = os_remap(header_of(area), from, to, NULL);
	void *moved = error == -ENOMEM ? area_move(area, old_size, size) : NULL;

	/* A move that found no room has unmapped the free pages, which may do. */
	if (error == -ENOMEM && !moved)
		error = os_remap(header_of(area), from, to, NULL);
	if (error)
		return moved;
	space_count(to - from);
	return area;
}

void *vremap(void *area, size_t old_size, size_t size, gfp_t gfp)
{
	size_t from = mapping_size(old_size), to = mapping_size(size);

	/* Not by mremap(), with which some emulators unmap the wrong pages. */
	if (to < from)
		space_unmap((void *)header_of(area) + to, from - to);
	else if (to > from)
		area = area_grow(area, old_size, size);
	if (!area)
		return NULL;

	/* The old last page may hold bytes from before a shrink. */
	if (size > old_size && gfp & __GFP_ZERO)
		memset(area + old_size, 0, -old_size % os_page_size());
	count_growth(size - old_size);
	if (is_huge(area)) {
		size_t more = size - min(size, old_size);

		atomic_long_sub(old_size, &huge_bytes);
		set_huge(area, size, !more || risk(more));
	}
	return area;
}

/* Like a zeroed block, one that keeps growing gets what the system likes. */
void *vmalloc_from_run(void *run, size_t old_size, size_t size, gfp_t gfp)
{
	void *area = __vmalloc(size, gfp | __GFP_ZERO);

	for (size_t done = 0; area && done < old_size; done += PAGEBLOCK_SIZE) {
		size_t piece = min(old_size - done, PAGEBLOCK_SIZE);

		checker_allow(run + done, piece);
		memcpy(area + done, run + done, piece);
		free_pages_exact(run + done, piece);
		decay_make_room(piece);
	}
	return area;
}

size_t vmalloc_huge_bytes(void)
{
	return atomic_long_read(&huge_bytes);
}

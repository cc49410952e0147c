// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A vmalloc area is a mapping of its own. A page before it, the header, says
 * whether it has huge pages. Touching that would double the cost of a sparse area,
 * so it is left alone while no area has any.
 */
#include <linux/errno.h>

#include "../os/os.h"
#include "address_space.h"
#include "backing.h"
#include "checker.h"
#include "page_alloc.h"
#include "prefault.h"
#include "reclaim.h"
#include "vmalloc.h"
#include "zero.h"

/* Blocks that could be runs take no more of the process's mappings than this. */
#define MAX_AREAS 1024

static atomic_long_t huge_bytes;
static atomic_t nr_areas;

/* A freed area is faulted in anew, so its size is next tried as a run. */
static size_t threshold = WORTH_A_CALL;

/* The last area that dirty pages were purged for; and whether it was hardly used. */
static void *displacer;
static bool areas_are_sparse;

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

	if (!area && pages_unmap_unused())
		area = space_map(lead, ALIGN(size, lead));
	return area;
}

static void note_resize(void *area, size_t old_size, size_t size)
{
	bool was_huge = old_size && atomic_long_read(&huge_bytes) &&
			*header_of(area);
	bool huge = was_huge;

	if (size > old_size)
		backing_choose_area(area, old_size, size, &huge, zone_held());
	if (huge != was_huge)
		*header_of(area) = huge;
	if (huge || was_huge)
		atomic_long_add(huge * size - was_huge * old_size, &huge_bytes);

	atomic_long_add(size - old_size, &zone.elsewhere);
	if (size > old_size &&
	    reclaim_for_mapping(size - old_size, !READ_ONCE(areas_are_sparse)))
		WRITE_ONCE(displacer, area);
}

bool vmalloc_suits(size_t size)
{
	/* Dirty pages are better, if the block could double in them. */
	return size >= READ_ONCE(threshold) &&
	       atomic_read(&nr_areas) < MAX_AREAS &&
	       !run_dirty_fits(min(size, SEGMENT_SIZE / 4) * 2 / PAGE_SIZE);
}

void *__vmalloc(unsigned long size, gfp_t gfp)
{
	void *area = size && size <= LONG_MAX ? area_map(size) : NULL;

	might_sleep();
	if (!area)
		return NULL;
	note_resize(area, 0, size);
	atomic_inc(&nr_areas);
	return area;
}

void vfree_sized(void *area, size_t size)
{
	might_sleep();
	if (size >= READ_ONCE(threshold) && size <= SEGMENT_SIZE / 2)
		WRITE_ONCE(threshold, size + 1);
	if (area == READ_ONCE(displacer))
		WRITE_ONCE(areas_are_sparse,
			   prefault_sample(area, size) < size / 2);
	note_resize(area, size, 0);
	atomic_dec(&nr_areas);
	prefault_forget(area, size, size, zone_held());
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
	size_t mark = os_random() | 1, found = 0;
	struct iovec place;

	if (!target)
		return NULL;
	*header_of(target) = mark;
	prefault_forget(area, old_size, 0, SIZE_MAX);
	if (!os_remap(header_of(area), mapping_size(old_size),
		      mapping_size(size), header_of(target))) {
		space_count(-mapping_size(old_size));
		return target;
	}
	place = (struct iovec){ header_of(target), sizeof(found) };
	os_read_own(&found, sizeof(found), &place, 1);
	if (found == mark)
		os_unmap(header_of(target), mapping_size(size));
	space_count(-mapping_size(size));
	return NULL;
}

static void *area_grow(void *area, size_t old_size, size_t size)
{
	size_t from = mapping_size(old_size), to = mapping_size(size);
	int error = os_remap(header_of(area), from, to, NULL);

	if (error == -ENOMEM && pages_unmap_unused())
		error = os_remap(header_of(area), from, to, NULL);
	if (error)
		return error == -ENOMEM ? area_move(area, old_size, size) :
					  NULL;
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
	note_resize(area, old_size, size);
	return area;
}

void *vmalloc_from_run(void *run, size_t old_size, size_t size, gfp_t gfp)
{
	void *area = __vmalloc(size, gfp);

	for (size_t done = 0; area && done < old_size; done += HUGEPAGE_SIZE) {
		size_t piece = min(old_size - done, HUGEPAGE_SIZE);

		checker_allow(run + done, piece);
		copy_to_zeroed(area + done, run + done, piece);
		free_pages_exact(run + done, piece);
		reclaim_for_mapping(piece, true);
	}
	return area;
}

size_t vmalloc_huge_bytes(void)
{
	return atomic_long_read(&huge_bytes);
}

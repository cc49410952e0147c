// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A vmalloc area is a mapping of its own, with one page before it as header. */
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

struct area_header {
	/* As asked for; the mapping has whole pages. */
	size_t size;
	bool huge;
	/* Dirty pages were purged for it. */
	bool displaced;
};

static atomic_long_t huge_bytes;
static atomic_t nr_areas;

/* A freed area is faulted in anew, so its size is next tried as a run. */
static size_t threshold = MIN_MAPPING;

/* The last area that displaced dirty pages was hardly used. */
static bool areas_are_sparse;

static struct area_header *header_of(const void *area)
{
	return (struct area_header *)(area - os_page_size());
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

static void set_size(void *area, size_t size)
{
	struct area_header *header = header_of(area);
	size_t old_size = header->size;

	header->size = size;
	if (header->huge)
		atomic_long_sub(old_size, &huge_bytes);
	if (size > old_size)
		backing_choose_area(area, old_size, size, &header->huge,
				    zone_held());
	if (header->huge)
		atomic_long_add(size, &huge_bytes);

	atomic_long_add(size - old_size, &zone.elsewhere);
	if (size > old_size &&
	    reclaim_for_mapping(size - old_size, !READ_ONCE(areas_are_sparse)))
		header->displaced = true;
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
	/* First: parts that were each touched while apart would never join. */
	WRITE_ONCE(header_of(area)->size, 0);
	set_size(area, size);
	atomic_inc(&nr_areas);
	return area;
}

void vfree(const void *area)
{
	struct area_header *header = header_of(area);
	size_t size = header->size;

	might_sleep();
	if (size >= READ_ONCE(threshold) && size <= SEGMENT_SIZE / 2)
		WRITE_ONCE(threshold, size + 1);
	if (header->displaced)
		WRITE_ONCE(areas_are_sparse,
			   prefault_is_sparse((void *)area, size));
	set_size((void *)area, 0);
	atomic_dec(&nr_areas);
	prefault_forget((void *)area, size, size, zone_held());
	space_unmap(header, mapping_size(size));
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
	header_of(target)->size = mark;
	prefault_forget(area, old_size, 0, SIZE_MAX);
	if (!os_remap(header_of(area), mapping_size(old_size),
		      mapping_size(size), header_of(target))) {
		space_count(-mapping_size(old_size));
		return target;
	}
	place = (struct iovec){ &header_of(target)->size, sizeof(found) };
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

void *vremap(void *area, size_t size, gfp_t gfp)
{
	size_t old_size = header_of(area)->size;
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
	set_size(area, size);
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

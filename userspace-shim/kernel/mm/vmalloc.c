// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A vmalloc area is a mapping of its own, with one page before it as header. */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/mm.h>
#include <linux/string.h>

#include "address_space.h"
#include "hugepage.h"
#include "../os/os.h"
#include "page_alloc.h"
#include "vmalloc.h"

struct area_header {
	/* As asked for; the mapping has whole pages. */
	size_t size;
	bool huge;
};

static atomic_long_t huge_bytes;

static struct area_header *header_of(const void *area)
{
	return (struct area_header *)(area - os_page_size());
}

static size_t mapping_size(size_t size)
{
	return os_page_size() + ALIGN(size, os_page_size());
}

/* Segments never grow back, so a hopeless request must not shorten them. */
static bool nearly_fits(size_t size)
{
	void *probe;

	if (size <= SEGMENT_SIZE)
		return true;
	probe = os_map(NULL, size - SEGMENT_SIZE);
	if (probe)
		os_unmap(probe, size - SEGMENT_SIZE);
	return probe;
}

static void *area_map(size_t size)
{
	size_t lead = os_page_size();
	void *area = space_map(lead, ALIGN(size, lead));

	if (!area && pages_unmap_unused(false))
		area = space_map(lead, ALIGN(size, lead));
	if (!area && nearly_fits(size) && pages_unmap_unused(true))
		area = space_map(lead, ALIGN(size, lead));
	return area;
}

static void set_size(struct area_header *header, size_t size)
{
	if (header->huge)
		atomic_long_add(size - header->size, &huge_bytes);
	header->size = size;
}

void *__vmalloc(unsigned long size, gfp_t gfp)
{
	void *area = size && size <= LONG_MAX ? area_map(size) : NULL;
	size_t whole = ALIGN_DOWN(size, HUGEPAGE_SIZE);
	struct area_header *header;
	bool huge;

	might_sleep();
	if (!area)
		return NULL;
	pages_make_way(size);

	header = header_of(area);
	huge = whole && hugepages_claim(area, whole, CLAIM_WHOLE) == whole;
	/*
	 * The same advice throughout makes it one mapping again, as mremap()
	 * needs. Parts that were each touched while apart would never join.
	 */
	os_advise_huge(header, mapping_size(size), huge);
	header->huge = huge;
	set_size(header, size);
	return area;
}

void vfree(const void *area)
{
	struct area_header *header = header_of(area);
	size_t size = header->size;

	might_sleep();
	set_size(header, 0);
	space_unmap(header, mapping_size(size));
}

static void *area_move(void *area, size_t old_size, size_t size)
{
	size_t lead = os_page_size();
	void *target = space_map_below(area, lead, ALIGN(size, lead));

	if (!target)
		target = area_map(size);
	if (!target)
		return NULL;
	if (os_remap(header_of(area), mapping_size(old_size),
		     mapping_size(size), header_of(target))) {
		space_unmap(header_of(target), mapping_size(size));
		return NULL;
	}
	space_count(-mapping_size(old_size));
	return target;
}

void *vremap(void *area, size_t size, gfp_t gfp)
{
	size_t old_size = header_of(area)->size;
	int error = os_remap(header_of(area), mapping_size(old_size),
			     mapping_size(size), NULL);

	/* A move that fails for another cause has unmapped its target first. */
	if (error && (error != -ENOMEM || size < old_size))
		return NULL;
	if (!error)
		space_count(mapping_size(size) - mapping_size(old_size));
	else
		area = area_move(area, old_size, size);
	if (!area)
		return NULL;

	if (size > old_size) {
		pages_make_way(size - old_size);
		/* The old last page may hold bytes from before a shrink. */
		if (gfp & __GFP_ZERO)
			memset(area + old_size, 0, -old_size % os_page_size());
	}
	set_size(header_of(area), size);
	return area;
}

size_t vmalloc_huge_bytes(void)
{
	return atomic_long_read(&huge_bytes);
}

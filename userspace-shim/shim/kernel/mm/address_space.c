// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Places the mappings of segments and vmalloc areas on segment boundaries, and
 * counts them.
 */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/mm.h>

#include "address_space.h"
#include "../os/os.h"

/*
 * Segments and areas grow where they are, so each wants room above it that the
 * system will not hand out. The system fills the address space from its
 * libraries down. Our slots lie further down: first those of segments and then
 * those of areas, over a quarter of the way in all. With 47 bits, an area has
 * 32 GiB to grow in.
 */
#define AREA_SLOT(top) ALIGN_DOWN((top) / (4 * NR_SLOTS), SEGMENT_SIZE)

static atomic_long_t mapped;

/*
 * Maps at @boundary, or at any other boundary that the system picks. Returns
 * NULL if it picks none.
 */
static void *map_exactly(void *boundary, size_t size)
{
	void *start = os_map(boundary, size);

	if (IS_ALIGNED((unsigned long)start, SEGMENT_SIZE))
		return start;
	os_unmap(start, size);
	return NULL;
}

/*
 * Maps on a boundary near the system's own choice. This needs no spare address
 * space, but does need the system to take a hint.
 */
static void *map_by_hint(size_t size)
{
	void *start = os_map(NULL, size), *boundary;

	if (!start)
		return NULL;
	os_unmap(start, size);

	/* Mappings are placed downwards on most systems, upwards on some. */
	boundary = PTR_ALIGN_DOWN(start, SEGMENT_SIZE);
	for (int step = 0; step < MAX_LOOK; step++) {
		long distance = step % 2 ? (step + 1) / 2 : -step / 2;

		start = map_exactly(boundary + distance * SEGMENT_SIZE, size);
		if (start)
			return start;
	}
	return NULL;
}

/* Maps a segment's size more than is needed, and unmaps what is on either side. */
static void *map_by_trimming(size_t size)
{
	size_t total = size + SEGMENT_SIZE;
	void *start = os_map(NULL, total), *boundary;

	if (!start)
		return NULL;
	boundary = PTR_ALIGN_DOWN(start + SEGMENT_SIZE, SEGMENT_SIZE);
	os_unmap(start, boundary - start);
	if (boundary + size < start + total)
		os_unmap(boundary + size, start + total - (boundary + size));
	return boundary;
}

/*
 * Returns an address among the libraries. A static program has only the vDSO
 * there.
 */
static unsigned long libraries(void)
{
	unsigned long here = (unsigned long)&mapped;

	return ALIGN_DOWN(here > U32_MAX ? here : os_vdso(), SEGMENT_SIZE);
}

/* Maps in the next free slot, which leaves room above the mapping. */
static void *map_in_slot(size_t size, bool is_area)
{
	static atomic_t next_segment, next_area;
	unsigned long top = libraries(), slot = AREA_SLOT(top), below;
	void *boundary = NULL;

	if (!slot)
		return NULL;
	/*
	 * The first segment goes near the libraries, where it shares their page
	 * tables.
	 */
	if (!space_mapped())
		boundary = map_exactly((void *)top - 2 * SEGMENT_SIZE, size);
	for (int i = 0; i < MAX_LOOK && !boundary; i++) {
		if (is_area)
			below = (64 + (u32)atomic_inc_return(&next_area) %
					      NR_SLOTS) *
				slot;
		else
			below = 4 * slot +
				(u32)atomic_inc_return(&next_segment) *
					SEGMENT_SIZE % (32 * slot);
		boundary = map_exactly((void *)top - below, size);
	}
	return boundary;
}

void *space_map(size_t size, bool is_area)
{
	void *boundary = map_in_slot(size, is_area);

	if (!boundary)
		boundary = map_by_trimming(size);
	if (!boundary)
		boundary = map_by_hint(size);
	if (boundary)
		space_count(size);
	return boundary;
}

int space_map_at(void *start, size_t size)
{
	void *got = os_map(start, size);

	if (got == start)
		space_count(size);
	else if (got)
		os_unmap(got, size);
	return got == start ? 0 : got ? -EEXIST : -ENOMEM;
}

bool space_unmap(void *start, size_t size)
{
	if (!os_try_unmap(start, size))
		return false;
	space_count(-size);
	return true;
}

void space_count(long bytes)
{
	atomic_long_add(bytes, &mapped);
}

size_t space_mapped(void)
{
	return atomic_long_read(&mapped);
}

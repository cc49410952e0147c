// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/atomic.h>
#include <linux/mm.h>

#include "address_space.h"
#include "../os/os.h"

/* Plenty under any limit that is tight, and little of even 39 bits. */
#define GROWING_ROOM (4UL << 30)

static atomic_long_t mapped;

static void *map_exactly(void *boundary, size_t lead, size_t size)
{
	void *start = os_map(boundary - lead, lead + size);

	if (!start || IS_ALIGNED((unsigned long)start + lead, SEGMENT_SIZE))
		return start ? start + lead : NULL;
	os_unmap(start, lead + size);
	return NULL;
}

/* Needs no spare address space, but does need the system to take a hint. */
static void *map_by_hint(size_t lead, size_t size)
{
	void *start = os_map(NULL, lead + size), *boundary;

	if (!start)
		return NULL;
	os_unmap(start, lead + size);

	/* Mappings are placed downwards on most systems, upwards on some. */
	boundary = PTR_ALIGN_DOWN(start + lead, SEGMENT_SIZE);
	for (int step = 0; step < 8; step++) {
		long distance = step % 2 ? (step + 1) / 2 : -step / 2;

		start = map_exactly(boundary + distance * SEGMENT_SIZE, lead,
				    size);
		if (start)
			return start;
	}
	return NULL;
}

static void *map_by_trimming(size_t lead, size_t size)
{
	size_t total = lead + size + SEGMENT_SIZE;
	void *start = os_map(NULL, total), *boundary;

	if (!start)
		return NULL;
	boundary = PTR_ALIGN_DOWN(start + lead + SEGMENT_SIZE, SEGMENT_SIZE);
	os_unmap(start, boundary - lead - start);
	if (boundary + size < start + total)
		os_unmap(boundary + size, start + total - (boundary + size));
	return boundary;
}

/* At start-up there is room below this library, which spares two calls. */
static void *map_first(size_t lead, size_t size)
{
	unsigned long here = ALIGN_DOWN((unsigned long)&mapped, SEGMENT_SIZE);

	if (space_mapped() || size > SEGMENT_SIZE || here < 4 * SEGMENT_SIZE)
		return NULL;
	return map_exactly((void *)(here - 2 * SEGMENT_SIZE), lead, size);
}

void *space_map(size_t lead, size_t size)
{
	void *boundary = map_first(lead, size);

	if (!boundary)
		boundary = map_by_trimming(lead, size) ?:
							 map_by_hint(lead, size);
	if (boundary)
		space_count(lead + size);
	return boundary;
}

void *space_map_below(void *other, size_t lead, size_t size)
{
	size_t distance = ALIGN(size, SEGMENT_SIZE) + GROWING_ROOM;
	void *boundary = NULL;

	if ((unsigned long)other > distance)
		boundary = map_exactly(other - distance, lead, size);
	if (boundary)
		space_count(lead + size);
	return boundary;
}

void space_unmap(void *start, size_t size)
{
	os_unmap(start, size);
	space_count(-size);
}

void space_count(long bytes)
{
	atomic_long_add(bytes, &mapped);
}

size_t space_mapped(void)
{
	return atomic_long_read(&mapped);
}

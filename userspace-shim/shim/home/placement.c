// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Places and resizes the mappings of savable arenas. A saved arena loads only
 * at the address that it was built at, so that is drawn at random from a band
 * of addresses that nothing else uses.
 */
#include <core/arena/host.h>
#include <linux/align.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "../kernel/mm/address_space.h"
#include "../kernel/os/os.h"

/*
 * Both bands are above ASan's shadow memory, and below its heap and where Linux
 * puts programs. Libraries and other mappings go downwards from the top.
 */
static const struct band {
	unsigned long start, size;
} bands[] = {
	/* With addresses of 47 or 48 bits: 32 TiB. */
	{ 0x300000000000, 0x200000000000 },
	/* With 39 or 42 bits, or under ThreadSanitizer: 192 GiB. */
	{ 0x2000000000, 0x3000000000 },
};

/* A multiple of every page size, so that any system can load the arena. */
#define PLACE_ALIGN SZ_2M

/* This much on either side is free at first: the neighbours may grow too. */
#define CLEARANCE (4UL * SZ_1G)

/* If this many draws fail, a band is crowded or does not exist. */
#define DRAWS 8

/*
 * Returns the middle of a free range, which is @hint if it can be. Where address
 * space is short, the clearance is what there is.
 */
static void *clearing(void *hint)
{
	for (size_t half = CLEARANCE; half >= PLACE_ALIGN; half /= 2) {
		void *start = os_reserve(hint - half, 2 * half);

		if (start) {
			os_unmap(start, 2 * half);
			return PTR_ALIGN_DOWN(start + half, PLACE_ALIGN);
		}
	}
	return NULL;
}

static void *place(size_t size)
{
	void *hint, *start = NULL;

	size = ALIGN(size, os_page_size());
	for (size_t i = 0; i < ARRAY_SIZE(bands) * DRAWS; i++) {
		const struct band *band = &bands[i / DRAWS];

		hint = (void *)band->start +
		       ALIGN_DOWN(os_random() % band->size, PLACE_ALIGN);
		start = clearing(hint);
		if (start == hint && !space_map_at(start, size))
			return start;
	}
	/* Where the system suggests: good in this process, and perhaps in others. */
	return start && !space_map_at(start, size) ? start : NULL;
}

void *ashlar_home_resize_range(void *start, size_t old_size, size_t new_size)
{
	size_t old_end = ALIGN(old_size, os_page_size());
	size_t new_end = ALIGN(new_size, os_page_size());

	if (!start)
		return place(new_size);
	if (new_end > old_end &&
	    space_map_at(start + old_end, new_end - old_end))
		return NULL;
	/* Where pages are larger than the core's, part of one may come back. */
	if (new_size < old_size)
		memset(start + new_size, 0, new_end - new_size);
	if (new_end < old_end)
		space_unmap(start + new_end, old_end - new_end);
	return start;
}

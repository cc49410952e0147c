/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing to a page that was never touched makes it resident; reading does not. */
#ifndef ASHLAR_KERNEL_ZERO_H
#define ASHLAR_KERNEL_ZERO_H

#include <linux/mm.h>
#include <linux/string.h>

static inline bool is_zero(const void *start, size_t size)
{
	const unsigned long *words = start;

	/* Half a line apart, so that no load of either side spans two. */
	return !(words[0] | words[1] | words[2] | words[3]) &&
	       !memcmp(words, words + 4, size - 4 * sizeof(*words));
}

/* Both take whole pages, and write only to those that they change. */
static inline void clear_pages(void *start, size_t size)
{
	for (void *end = start + size, *page; start < end;
	     start = page + PAGE_SIZE) {
		for (page = start; page < end && !is_zero(page, PAGE_SIZE);)
			page += PAGE_SIZE;
		memset(start, 0, page - start);
	}
}

static inline void copy_to_zeroed(void *to, const void *from, size_t size)
{
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		if (!is_zero(from + offset, PAGE_SIZE))
			memcpy(to + offset, from + offset, PAGE_SIZE);
}

#endif /* ASHLAR_KERNEL_ZERO_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing to a page that was never touched makes it resident; reading does not. */
#ifndef ASHLAR_KERNEL_ZERO_H
#define ASHLAR_KERNEL_ZERO_H

#include <linux/mm.h>
#include <linux/string.h>

static inline bool is_zero(const void *start, size_t size)
{
	return !*(const char *)start && !memcmp(start, start + 1, size - 1);
}

/* Both take whole pages, and write only to those that they change. */
static inline void clear_pages(void *start, size_t size)
{
	for (void *page = start; page < start + size; page += PAGE_SIZE)
		if (!is_zero(page, PAGE_SIZE))
			memset(page, 0, PAGE_SIZE);
}

static inline void copy_to_zeroed(void *to, const void *from, size_t size)
{
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		if (!is_zero(from + offset, PAGE_SIZE))
			memcpy(to + offset, from + offset, PAGE_SIZE);
}

#endif /* ASHLAR_KERNEL_ZERO_H */

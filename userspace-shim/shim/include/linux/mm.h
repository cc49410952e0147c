/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Pages come from segments: aligned mappings that begin with their own
 * struct page array, so an address leads to its page without a global table.
 */
#ifndef ASHLAR_SHIM_LINUX_MM_H
#define ASHLAR_SHIM_LINUX_MM_H

#include <limits.h>
#include <linux/align.h>
#include <linux/gfp.h>
#include <tuning.h>

/* musl defines one too. */
#undef PAGE_SIZE

/* A logical size. System calls use the real one, os_page_size(). */
#define PAGE_SHIFT 12
#define PAGE_SIZE (1UL << PAGE_SHIFT)
#define PAGE_MASK (~(PAGE_SIZE - 1))
#define PAGE_ALIGN(size) ALIGN(size, PAGE_SIZE)

#define SEGMENT_SIZE (1UL << SEGMENT_SHIFT)

/* The largest run is half a segment; beyond that, mremap beats copying. */
#define MAX_PAGE_ORDER (SEGMENT_SHIFT - PAGE_SHIFT - 1)

struct page {
	unsigned long private;
};

#define want_init_on_alloc(gfp) (!!((gfp) & __GFP_ZERO))
#define want_init_on_free() false

#define page_private(page) ((page)->private)

static inline void set_page_private(struct page *page, unsigned long private)
{
	page->private = private;
}

/* A page that belongs to nobody if @address is in no segment, or else NULL. */
#ifdef CONFIG_ASHLAR_DEBUG
struct page *ashlar_foreign_page(const void *address);
#else
#define ashlar_foreign_page(address) ((struct page *)NULL)
#endif

static __always_inline struct page *virt_to_page(const void *address)
{
	struct page *pages = (void *)PTR_ALIGN_DOWN(address, SEGMENT_SIZE);
	unsigned int index = (unsigned long)address % SEGMENT_SIZE / PAGE_SIZE;

	return ashlar_foreign_page(address) ?: &pages[index];
}

/*
 * No page is handed out where a segment has its page array, so vmalloc areas
 * are put on such boundaries. True only for that much of an area, and of NULL.
 */
static __always_inline bool is_vmalloc_addr(const void *address)
{
	unsigned long array_size =
		SEGMENT_SIZE / PAGE_SIZE * sizeof(struct page);

	return !((unsigned long)address & (SEGMENT_SIZE - array_size));
}

#endif /* ASHLAR_SHIM_LINUX_MM_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Allocates descriptors, which come in sheets of one page. A CPU takes all the
 * unused descriptors of a sheet at once, and returns them in batches, so the
 * lock is seldom taken. A sheet with none in use is freed at once: left behind,
 * it would split the free pages on either side of it.
 */
#include <linux/build_bug.h>
#include <linux/cache.h>

#include <core/base/pages.h>
#include "descriptor.h"

struct sheet {
	/* The sheet is on open_sheets while it has an unused descriptor. */
	struct list_head list;
	struct descriptors unused;
	struct ashlar_slab slabs[SHEET_CAPACITY] ____cacheline_aligned;
};

/* A descriptor is one cache line, so that free() touches only one. */
static_assert(sizeof(struct ashlar_slab) == 64);
static_assert(sizeof(struct sheet) <= PAGE_SIZE);

static DEFINE_SPINLOCK(sheets_lock);
static LIST_HEAD(open_sheets);

struct descriptors ashlar_sheet_create(void *page)
{
	struct descriptors all = {};
	struct sheet *sheet = page;

	sheet->unused = all;
	for (unsigned int i = SHEET_CAPACITY; i--;)
		descriptors_push(&all, &sheet->slabs[i]);
	return all;
}

struct descriptors ashlar_descriptors_get(void)
{
	struct descriptors taken = {};
	struct sheet *sheet;
	unsigned long flags;

	if (list_empty(&open_sheets))
		return taken;
	spin_lock_irqsave(&sheets_lock, flags);
	sheet = list_first_entry_or_null(&open_sheets, struct sheet, list);
	if (sheet) {
		list_del(&sheet->list);
		taken = sheet->unused;
		sheet->unused = (struct descriptors){};
	}
	spin_unlock_irqrestore(&sheets_lock, flags);
	return taken;
}

size_t ashlar_descriptors_put(struct descriptors unused)
{
	struct sheet *sheet, *next;
	unsigned long flags;
	size_t freed = 0;
	LIST_HEAD(empty);

	if (!unused.count)
		return 0;
	spin_lock_irqsave(&sheets_lock, flags);
	while (unused.count) {
		struct ashlar_slab *slab = descriptors_pop(&unused);

		sheet = (void *)PTR_ALIGN_DOWN(slab, PAGE_SIZE);
		descriptors_push(&sheet->unused, slab);
		if (sheet->unused.count == 1)
			list_add_tail(&sheet->list, &open_sheets);
		if (sheet->unused.count == SHEET_CAPACITY)
			list_move(&sheet->list, &empty);
	}
	spin_unlock_irqrestore(&sheets_lock, flags);

	list_for_each_entry_safe(sheet, next, &empty, list) {
		ashlar_pages_put(sheet, PAGE_SIZE);
		freed += PAGE_SIZE;
	}
	return freed;
}

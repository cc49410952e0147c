// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Descriptors come in sheets of one page. An unused sheet is freed at once:
 * left behind, it would split the free pages on either side of it.
 */
#include <linux/build_bug.h>
#include <linux/cache.h>
#include <linux/string.h>

#include <core/base/pages.h>
#include "descriptor.h"

struct sheet {
	/* On open_sheets while it has room. */
	struct list_head list;
	struct ashlar_slab *unused;
	unsigned int nr_used;
	struct ashlar_slab slabs[] ____cacheline_aligned;
};

#define SHEET_CAPACITY \
	((PAGE_SIZE - sizeof(struct sheet)) / sizeof(struct ashlar_slab))

/* A free should touch one line of its descriptor. */
static_assert(sizeof(struct ashlar_slab) == 64);

static DEFINE_SPINLOCK(sheets_lock);
static LIST_HEAD(open_sheets);

/* Until a descriptor is freed, those in use are the first of their sheet. */
static struct ashlar_slab *sheet_take(struct sheet *sheet)
{
	struct ashlar_slab *slab = sheet->unused;

	if (slab)
		sheet->unused = slab->next_unused;
	else
		slab = &sheet->slabs[sheet->nr_used];
	if (++sheet->nr_used == SHEET_CAPACITY)
		list_del(&sheet->list);
	return slab;
}

struct ashlar_slab *ashlar_descriptor_alloc(gfp_t gfp)
{
	struct ashlar_slab *slab;
	struct sheet *sheet;
	unsigned long flags;

	spin_lock_irqsave(&sheets_lock, flags);
	sheet = list_first_entry_or_null(&open_sheets, struct sheet, list);
	if (!sheet) {
		spin_unlock_irqrestore(&sheets_lock, flags);
		sheet = ashlar_pages_get(PAGE_SIZE, gfp & ~__GFP_ZERO);
		if (!sheet)
			return NULL;
		sheet->unused = NULL;
		sheet->nr_used = 0;
		spin_lock_irqsave(&sheets_lock, flags);
		list_add(&sheet->list, &open_sheets);
	}
	slab = sheet_take(sheet);
	spin_unlock_irqrestore(&sheets_lock, flags);

	return memset(slab, 0, sizeof(*slab));
}

void ashlar_descriptor_free(struct ashlar_slab *slab)
{
	struct sheet *sheet = (void *)PTR_ALIGN_DOWN(slab, PAGE_SIZE);
	unsigned long flags;
	bool empty;

	spin_lock_irqsave(&sheets_lock, flags);
	slab->next_unused = sheet->unused;
	sheet->unused = slab;
	if (sheet->nr_used-- == SHEET_CAPACITY)
		list_add_tail(&sheet->list, &open_sheets);
	empty = !sheet->nr_used;
	if (empty)
		list_del(&sheet->list);
	spin_unlock_irqrestore(&sheets_lock, flags);

	if (empty)
		ashlar_pages_put(sheet, PAGE_SIZE);
}

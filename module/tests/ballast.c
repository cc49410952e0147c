// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loading takes pages until reclaim finds no more, then gives them back. */
#include <linux/mm.h>
#include <linux/module.h>

#include <ashlar/alloc.h>

static unsigned long leak;
module_param(leak, ulong, 0);
MODULE_PARM_DESC(leak, "Instead, leak a block of this size");

/* Reclaims as hard as it can, short of killing. */
#define GFP_PRESSING (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static int __init ballast_init(void)
{
	struct page *page, *next;
	LIST_HEAD(pages);

	if (leak)
		return ashlar_alloc(leak, GFP_KERNEL) ? 0 : -ENOMEM;
	while ((page = alloc_page(GFP_PRESSING)))
		list_add(&page->lru, &pages);
	list_for_each_entry_safe(page, next, &pages, lru)
		__free_page(page);
	return 0;
}
module_init(ballast_init);

static void __exit ballast_exit(void)
{
}
module_exit(ballast_exit);

MODULE_DESCRIPTION("Presses on memory");
MODULE_LICENSE("Dual MIT/GPL");

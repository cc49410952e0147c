// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * alloc_pages_exact_nid() and free_pages_exact(), with two differences.
 *
 * Each page's count of references is far below zero. sendpage_ok() then refuses
 * the page, as it does SLUB's, so the network copies a block and does not go on
 * sending from it once it is freed. And the page outlives the kernel's kfree(),
 * which takes an object of Ashlar's for a large block of its own, warns, and in
 * older kernels drops a reference.
 *
 * And neighbouring pages go back as one higher order, which costs about what one does.
 */
#include <linux/log2.h>
#include <linux/mm.h>

#define PAGE_REFERENCES (INT_MIN / 2)

/* That profiler expects each page of a split block to be freed by itself. */
#define MAX_FREE_ORDER \
	(IS_ENABLED(CONFIG_MEM_ALLOC_PROFILING) ? 0 : MAX_PAGE_ORDER)

struct list_head ashlar_page_mark;

/* Frees the pages from @pfn up to @end, to which there is no reference. */
static void free_unreferenced(unsigned long pfn, unsigned long end)
{
	while (pfn < end) {
		unsigned int order = min_t(unsigned int, __fls(end - pfn),
					   __ffs(pfn | BIT(MAX_FREE_ORDER)));
		struct page *page = pfn_to_page(pfn);

		init_page_count(page);
		__free_pages(page, order);
		pfn += BIT(order);
	}
}

/* Someone else has a reference too, and frees the page, or has taken some of ours. */
static noinline void put_shared(struct page *page, int references)
{
	if (WARN(page_ref_count(page) < references,
		 pr_fmt("the kernel has freed a block in page %p too\n"),
		 page_address(page)))
		return;
	page_ref_sub(page, references - 1);
	__free_page(page);
}

static __always_inline void put_pages(struct page *page, unsigned long count,
				      int references)
{
	unsigned long pfn = page_to_pfn(page), first = pfn, end = pfn + count;

	for (; pfn < end; pfn++, page++) {
		if (likely(page_ref_freeze(page, references)))
			continue;
		free_unreferenced(first, pfn);
		put_shared(page, references);
		first = pfn + 1;
	}
	free_unreferenced(first, end);
}

void *ashlar_alloc_exact(int node, size_t size, gfp_t gfp)
{
	unsigned long count = size / PAGE_SIZE;
	unsigned int order = get_order(size);
	struct page *page;

	/* Only the first follows the task's memory policy. */
	if (node == NUMA_NO_NODE)
		page = alloc_pages(gfp, order);
	else
		page = alloc_pages_node(node, gfp, order);
	if (!page)
		return NULL;
	if (order)
		split_page(page, order);
	if (count < BIT(order))
		put_pages(page + count, BIT(order) - count, 1);
	for (unsigned long i = 0; i < count; i++)
		page_ref_add(page + i, PAGE_REFERENCES - 1);
	return page_address(page);
}

void ashlar_free_exact(void *start, size_t size)
{
	put_pages(virt_to_page(start), size / PAGE_SIZE, PAGE_REFERENCES);
}

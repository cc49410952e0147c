// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Freeing after a grace period: kfree_rcu()'s objects, and type-safe slabs. */
#include <linux/rcupdate.h>

#include <ashlar/alloc.h>
#include <core/cpu/stock.h>

#include "glue.h"

/* kfree_rcu() wants its head in the first 4 KiB, and a large block starts a page. */
static const void *page_of(const struct rcu_head *head)
{
	return PTR_ALIGN_DOWN((const void *)head, PAGE_SIZE);
}

static void free_object(struct rcu_head *head)
{
	struct ashlar_slab *slab = is_vmalloc_addr(head) ? NULL : slab_of(head);
	const void *inside = head, *first;

	if (!slab || !slab->pool)
		return ashlar_free(page_of(head));
	first = slab->base - slab->pool->link_offset;
	ashlar_free(inside - (inside - first) % slab->pool->stride);
}

/* Returns false if the block is the kernel's. @p counts only if there is no @head. */
bool ashlar_kfree_rcu(struct rcu_head *head, const void *p)
{
	if (!ashlar_owns(head ? page_of(head) : p))
		return false;
	if (head) {
		call_rcu(head, free_object);
	} else {
		synchronize_rcu();
		ashlar_free(p);
	}
	return true;
}

/* A slab that has left its pool is on no list, so the list's place is free. */
static_assert(sizeof(struct rcu_head) <= sizeof(struct list_head));

static void destroy_slab(struct rcu_head *head)
{
	LIST_HEAD(discarded);

	list_add((struct list_head *)head, &discarded);
	ashlar_slabs_destroy(&discarded);
}

void ashlar_slab_retire(struct ashlar_slab *slab)
{
	call_rcu((struct rcu_head *)&slab->list, destroy_slab);
}

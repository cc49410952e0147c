/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A bin is one CPU's share of one pool: a last-in-first-out list of free
 * objects, and the slabs that refill it. The list takes objects of any slab, so
 * the next allocation gets the memory that was used last.
 *
 * Everything here needs the CPU's local lock.
 */
#ifndef ASHLAR_CORE_BIN_H
#define ASHLAR_CORE_BIN_H

#include <linux/prefetch.h>

#include <core/slab/descriptor.h>

struct bin {
	struct link *head;
	/* The list takes this many more frees. Each allocation adds one. */
	unsigned int room;
	u16 owned_pages;
	/*
	 * This is set in the bin that shrink.c uses, whose slabs are not sparse
	 * any more.
	 */
	bool shrinking;
	struct list_head owned;
	/*
	 * This is allocations less frees, less ->room, so the fast paths need
	 * not count.
	 */
	long balance;
	struct pool *pool;
};

#define EMPTY_BIN { .head = LIST_END }

/* Returns the allocations from @bin, less the frees to it. */
static __always_inline long bin_live(const struct bin *bin)
{
	return bin->balance + bin->room;
}

/*
 * Takes an object, or returns NULL if the list is empty or damaged.
 * ashlar_bin_alloc() deals with both.
 */
static __always_inline struct link *bin_pop(struct bin *bin)
{
	struct link *link = bin->head;

	if (unlikely(!link_is_sealed(link)))
		return NULL;
	bin->head = link_next(link);
	bin->room++;
	prefetchw(bin->head);
	link_clear(link);
	/* The kernel's compiler flags forbid concluding that @link is not NULL. */
	if (!link)
		__builtin_unreachable();
	return link;
}

/* Adds a free object, or returns false if the bin has no room left. */
static __always_inline bool bin_push(struct bin *bin, struct link *link)
{
	if (unlikely(!bin->room))
		return false;
	link_set(link, bin->head);
	bin->head = link;
	bin->room--;
	return true;
}

#endif /* ASHLAR_CORE_BIN_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A bin is one CPU's share of one pool: a last-in-first-out list of free
 * objects, and the slabs that refill it. The list takes objects of any slab,
 * so the next allocation gets the memory that is warmest in the cache.
 *
 * Everything here needs the CPU's local lock.
 */
#ifndef ASHLAR_CORE_BIN_H
#define ASHLAR_CORE_BIN_H

#include <linux/prefetch.h>

#include <core/slab/descriptor.h>

struct bin {
	struct link *head;
	/* Frees that the list will still take. An allocation adds one. */
	unsigned int room;
	u16 owned_pages;
	/* Its slabs have just been searched for free pages. See shrink.c. */
	bool shrinking;
	struct list_head owned;
	/* Allocations less frees, less ->room: a count with no fast path cost. */
	long balance;
	struct pool *pool;
};

#define EMPTY_BIN { .head = LIST_END }

/* Allocations less frees. */
static __always_inline long bin_live(const struct bin *bin)
{
	return bin->balance + bin->room;
}

/* NULL if the list is empty or damaged; ashlar_bin_alloc() deals with both. */
static __always_inline struct link *bin_pop(struct bin *bin)
{
	struct link *link = bin->head;

	if (unlikely(!link_is_sealed(link)))
		return NULL;
	bin->head = link_next(link);
	bin->room++;
	prefetchw(bin->head);
	link_clear(link);
	/* The kernel's flags forbid the compiler to conclude this. */
	if (!link)
		__builtin_unreachable();
	return link;
}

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

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Maps the chunks of concurrent arenas. Signal handlers come here, so there is
 * no lock.
 *
 * Linux allows a process 65,530 mappings, and every gap between two chunks
 * costs one. So only the first OWN_MAPPINGS chunks are mappings of their own.
 * The rest are slots in groups of 64, and each group is mapped and unmapped
 * whole.
 */
#include <core/arena/host.h>
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/llist.h>
#include <linux/log2.h>

#include "../kernel/mm/address_space.h"
#include "../kernel/os/os.h"

/*
 * This is a small share of the limit on mappings. Below it, no address space is
 * spent on slots.
 */
#define OWN_MAPPINGS 1024

/* More groups than this would pass the limit on mappings anyway. */
#define MAX_GROUPS 65536

#define GROUP_SLOTS BITS_PER_LONG

/* The bits of a group's place that hold the log2 of its slots' size. */
#define SHIFT_MASK 63UL

/**
 * struct group - a mapping of slots of one size, a power of two
 * @place: its address and that size, or 0 if this entry is unused
 * @free: a bit for each free slot. Only one who holds all the slots of an
 *	entry changes @place, so it is stable for whoever holds any.
 */
struct group {
	unsigned long place;
	unsigned long free;
};

/*
 * A stuck range is one that the system would not unmap, as that would have
 * split a mapping.
 */
struct stuck {
	struct llist_node node;
	size_t size;
};

/* The table is mapped at first need, and stays. */
static struct group *groups;
static atomic_t nr_groups;
/* Searches start at this group, since neighbours tend to come and go together. */
static int latest;
static atomic_t nr_own;
static struct llist_head all_stuck;

static bool try_unmap(void *start, size_t size)
{
	if (!os_try_unmap(start, size))
		return false;
	space_count(-size);
	return true;
}

static void retry_stuck(void)
{
	struct llist_node *node, *next;
	bool possible = true;

	llist_for_each_safe(node, next, llist_del_all(&all_stuck)) {
		possible = possible &&
			   try_unmap(node, ((struct stuck *)node)->size);
		if (!possible)
			llist_add(node, &all_stuck);
	}
}

/*
 * Unmaps a range. If the system refuses, all its pages but one go back now, and
 * the range is unmapped later.
 */
static void unmap(void *start, size_t size)
{
	struct stuck *stuck = start;

	if (try_unmap(start, size)) {
		retry_stuck();
		return;
	}
	os_discard(start, size);
	stuck->size = size;
	llist_add(&stuck->node, &all_stuck);
}

static struct group *table(void)
{
	size_t size = MAX_GROUPS * sizeof(*groups);
	struct group *fresh;

	if (!smp_load_acquire(&groups)) { /* Pairs with the cmpxchg. */
		fresh = ashlar_home_map(size, false, 0);
		if (fresh && cmpxchg(&groups, NULL, fresh))
			unmap(fresh, size);
	}
	return READ_ONCE(groups);
}

static void *slot_start(unsigned long place, unsigned int slot)
{
	return (void *)(place & ~SHIFT_MASK) +
	       ((size_t)slot << (place & SHIFT_MASK));
}

static void slot_put(struct group *group, unsigned int slot)
{
	unsigned long place = READ_ONCE(group->place), after;
	unsigned long free = READ_ONCE(group->free);

	/*
	 * The last holder to leave takes all the slots instead, to unmap the
	 * group.
	 */
	do {
		after = free | BIT(slot);
	} while (!try_cmpxchg(&group->free, &free, ~after ? after : 0));
	if (~after)
		return;
	/*
	 * The place is cleared first, or a new chunk at this address would pass
	 * for a slot.
	 */
	xchg(&group->place, 0);
	unmap(slot_start(place, 0),
	      (size_t)GROUP_SLOTS << (place & SHIFT_MASK));
}

static void *slot_get(struct group *group, unsigned int shift)
{
	unsigned long free = READ_ONCE(group->free), place;

	do {
		if (!free || (READ_ONCE(group->place) & SHIFT_MASK) != shift)
			return NULL;
	} while (!try_cmpxchg(&group->free, &free, free & (free - 1)));

	/* The entry may have been given to another size meanwhile. */
	place = READ_ONCE(group->place);
	if ((place & SHIFT_MASK) == shift)
		return slot_start(place, __ffs(free));
	slot_put(group, __ffs(free));
	return NULL;
}

/* Returns the first slot of a new group. */
static void *group_create(unsigned int shift)
{
	size_t size = (size_t)GROUP_SLOTS << shift;
	void *start = table() ? ashlar_home_map(size, false, 0) : NULL;

	for (int i = 0; start && i < MAX_GROUPS; i++) {
		int count = atomic_read(&nr_groups);

		if (READ_ONCE(groups[i].place) ||
		    cmpxchg(&groups[i].place, 0, (unsigned long)start | shift))
			continue;
		while (count <= i &&
		       !atomic_try_cmpxchg(&nr_groups, &count, i + 1))
			;
		xchg(&groups[i].free, ~BIT(0));
		WRITE_ONCE(latest, i);
		return start;
	}
	if (start)
		unmap(start, size);
	return NULL;
}

static void *slot_alloc(size_t size)
{
	/* Pairs with the cmpxchg in group_create(), for the table. */
	int count = atomic_read_acquire(&nr_groups), i = READ_ONCE(latest);
	unsigned int shift = ilog2(roundup_pow_of_two(size));
	void *start;

	for (int left = count; left; left--, i++) {
		i = i < count ? i : 0;
		start = slot_get(&groups[i], shift);
		if (start) {
			WRITE_ONCE(latest, i);
			return start;
		}
	}
	return size <= LONG_MAX / GROUP_SLOTS ? group_create(shift) : NULL;
}

/* Returns false if @start is not a slot. */
static bool slot_free(void *start, size_t size)
{
	/* This acquire pairs with the cmpxchg in group_create(), for the table. */
	int count = atomic_read_acquire(&nr_groups), i = READ_ONCE(latest);
	unsigned long place, slot;

	for (int left = count; left; left--, i++) {
		i = i < count ? i : 0;
		place = READ_ONCE(groups[i].place);
		slot = (size_t)(start - slot_start(place, 0)) >>
		       (place & SHIFT_MASK);
		if (slot < GROUP_SLOTS) {
			os_discard(start, size);
			WRITE_ONCE(latest, i);
			slot_put(&groups[i], slot);
			return true;
		}
	}
	return false;
}

void *ashlar_home_chunk_map(size_t size, gfp_t gfp)
{
	void *start = NULL;

	size = ALIGN(size, os_page_size());
	if (atomic_read(&nr_own) >= OWN_MAPPINGS)
		start = slot_alloc(size);
	if (start)
		return start;
	start = ashlar_home_map(size, false, gfp);
	if (start)
		atomic_inc(&nr_own);
	return start;
}

void ashlar_home_chunk_unmap(void *start, size_t size)
{
	size = ALIGN(size, os_page_size());
	if (slot_free(start, size))
		return;
	atomic_dec(&nr_own);
	unmap(start, size);
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The word in a descriptor that other CPUs free into. cpu/ownership.c has the
 * protocol.
 */
#ifndef ASHLAR_CORE_REMOTE_H
#define ASHLAR_CORE_REMOTE_H

#include <linux/build_bug.h>

#include "descriptor.h"

enum slab_state {
	SLAB_OWNED,
	SLAB_FULL,
	SLAB_SHARED,
	SLAB_DEAD
};

union remote {
	int word;
	struct {
		/* This is the first link of the remote list, as from place_of(). */
		u32 head : 16;
		u32 count : 14;
		u32 state : 2;
	};
};

static_assert(sizeof(union remote) == sizeof(atomic_t));
static_assert(PAGE_SIZE <= SZ_64K, "a slab's objects must fit the count");

/* Names a link in 16 bits, by its place in the slab. The place 0 means none. */
static inline u16 place_of(const void *base, const struct link *link)
{
	return ((void *)link - base) / sizeof(long) + 1;
}

static inline struct link *link_at(void *base, unsigned int place)
{
	return place ? base + (place - 1) * sizeof(long) : LIST_END;
}

/* This acquire pairs with the cmpxchg in put_remote(). */
static inline union remote remote_read(const struct ashlar_slab *slab)
{
	return (union remote){ .word = atomic_read_acquire(&slab->remote) };
}

#endif /* ASHLAR_CORE_REMOTE_H */

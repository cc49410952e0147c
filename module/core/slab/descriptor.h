/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A slab is a few pages cut into equal objects. Its descriptor is kept apart,
 * out of reach of an overflow, and each page's ->private points to it. A large
 * block has a descriptor too, with no pool.
 */
#ifndef ASHLAR_CORE_DESCRIPTOR_H
#define ASHLAR_CORE_DESCRIPTOR_H

#include <linux/mm.h>

#include "freelist.h"
#include "pool.h"

struct bin;

struct ashlar_slab {
	/* The first object's link, or the large block. */
	void *base;
	/* Of the stride. Only size classes have one, and so a fast free. */
	u64 reciprocal;
	struct pool *pool;
	union {
		/* On its owner's list, the pool's, or a list of empty slabs. */
		struct list_head list;
		struct hlist_node huge_node;
		struct ashlar_slab *next_unused;
	};
	union {
		/* See ownership.c. */
		struct {
			struct bin *owner;
			atomic_t remote;
			u16 bin_offset;
			u16 capacity;
			u16 first_free;
			u16 last_free;
			u16 nr_free;
		};
		/* A large block, or a slab that has left its pool. */
		struct {
			void *start;
			size_t size;
		};
	};
};

/* NULL if the page is not in a slab and does not start a page run. */
static __always_inline struct ashlar_slab *slab_of(const void *address)
{
	unsigned long private = page_private(virt_to_page(address));

	/* The kernel keeps a free page's order there. */
	return private > MAX_PAGE_ORDER ? (struct ashlar_slab *)private : NULL;
}

static inline void slab_attach(const void *address, struct ashlar_slab *slab)
{
	set_page_private(virt_to_page(address), (unsigned long)slab);
}

/* The bytes from the first link to the end of the last object's stride. */
static inline size_t slab_span(const struct ashlar_slab *slab)
{
	return (size_t)slab->capacity * slab->pool->stride;
}

/* Call with no lock held. A new descriptor is zeroed. */
struct ashlar_slab *ashlar_descriptor_alloc(gfp_t gfp);
void ashlar_descriptor_free(struct ashlar_slab *slab);

#endif /* ASHLAR_CORE_DESCRIPTOR_H */

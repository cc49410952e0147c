/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A pool is all the slabs of one size class or one cache, on every CPU. */
#ifndef ASHLAR_CORE_POOL_H
#define ASHLAR_CORE_POOL_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/list.h>
#include <linux/spinlock.h>

#include "size_class.h"

/* Only a cache has slabs larger than this, and each of those holds one object. */
#define MAX_SLAB_SIZE (2 * MAX_CLASS_SIZE)

struct ashlar_slab;

struct pool {
	/* This lists the shared slabs, which have free objects and no owner. */
	struct list_head shared;
	/*
	 * This lists the shared slabs that are sparse, and so may have whole
	 * pages free.
	 */
	struct list_head sparse;
	/* The lock guards both lists. */
	spinlock_t lock;
	atomic_long_t slabs;
	atomic_long_t bytes;
	atomic_long_t capacity;

	/*
	 * The stride is the distance between objects. The fields from here on
	 * are seldom written.
	 */
	u32 stride ____cacheline_aligned;
	/*
	 * The link follows an object at this offset if its bytes must survive a
	 * free.
	 */
	u32 link_offset;
	/* The id is the size class, or NR_CLASSES and up for a cache. */
	u16 id;
	/* A bin takes this many frees before it is flushed. */
	u16 bin_room;
	void (*ctor)(void *object);
	/*
	 * If this is set, a free object may still be read. It is called under
	 * spinlocks for each empty slab, and must have ashlar_slabs_destroy()
	 * called once the readers are gone.
	 */
	void (*retire)(struct ashlar_slab *slab);
	const char *name;
	/* The pool's pages should be on this node, unless it is NUMA_NO_NODE. */
	int node;
	/* If this is set, no object crosses from one page into the next. */
	bool within_pages;
	/* This counts the live objects that no bin counts. It may be negative. */
	atomic_long_t unbinned;
};

extern struct pool ashlar_class_pools[NR_CLASSES];

/* This hints that some pool has a sparse slab. */
extern bool ashlar_any_sparse;

void ashlar_pool_init(struct pool *pool, const char *name, unsigned int id,
		      size_t stride);
unsigned int ashlar_pool_slab_capacity(const struct pool *pool, size_t taken);

static inline bool pool_is_cache(const struct pool *pool)
{
	return pool->id >= NR_CLASSES;
}

#endif /* ASHLAR_CORE_POOL_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A pool is all the slabs of one size class or one cache, on every CPU. */
#ifndef ASHLAR_CORE_POOL_H
#define ASHLAR_CORE_POOL_H

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/list.h>
#include <linux/spinlock.h>

#include "size_class.h"

/* Only a cache has larger slabs, each of one object. */
#define MAX_SLAB_SIZE (2 * MAX_CLASS_SIZE)

struct ashlar_slab;

struct pool {
	/* Slabs with free objects and no owner, and the lock for these lists. */
	struct list_head shared;
	/* Those of them that may have whole pages free. */
	struct list_head sparse;
	spinlock_t lock;
	atomic_long_t slabs;
	atomic_long_t bytes;
	atomic_long_t capacity;

	/* From one object to the next. What follows is seldom written. */
	u32 stride ____cacheline_aligned;
	/* Not 0 if an object's bytes must survive on the free list. */
	u32 link_offset;
	/* The size class, or NR_CLASSES and up for caches. */
	u16 id;
	/* How many frees a bin takes before it is flushed. */
	u16 bin_room;
	void (*ctor)(void *object);
	/*
	 * If set, a free object may still be read. This gets each empty slab, under
	 * spinlocks, and has ashlar_slabs_destroy() called once the readers are gone.
	 */
	void (*retire)(struct ashlar_slab *slab);
	const char *name;
	/* Where its pages should be, or NUMA_NO_NODE. */
	int node;
	/* No object may cross from one page into the next. */
	bool within_pages;
	/* Live objects that no present heap accounts for; may be negative. */
	atomic_long_t unbinned;
};

extern struct pool ashlar_class_pools[NR_CLASSES];

/* A hint that some pool's ->sparse list has a slab. */
extern bool ashlar_any_sparse;

void ashlar_pool_init(struct pool *pool, const char *name, unsigned int id,
		      size_t stride);
unsigned int ashlar_pool_slab_capacity(const struct pool *pool, size_t taken);

static inline bool pool_is_cache(const struct pool *pool)
{
	return pool->id >= NR_CLASSES;
}

#endif /* ASHLAR_CORE_POOL_H */

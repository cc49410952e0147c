// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The slow paths for blocks of any size. A small block is an object of a size
 * class, and comes from cpu/slowpath.c. Any other is a large block, from
 * large.c.
 */
#include <linux/kmemleak.h>
#include <linux/string.h>

#include <core/base/faults.h>
#include <core/cpu/slowpath.h>
#include <core/sample/sample.h>
#include <core/slab/poison.h>

#include "dispatch.h"
#include "fastpath.h"
#include "large.h"

struct link *ashlar_object_alloc(struct pool *pool, size_t size, gfp_t gfp)
{
	struct link *link = NULL;

	if (fault_is_injected(size, gfp))
		return NULL;
	if (sample_is_due(size))
		link = ashlar_lone_alloc(pool, size, gfp);
	if (!link)
		link = ashlar_heap_alloc(pool, gfp);
	if (link)
		kmemleak_alloc((void *)link - pool->link_offset,
			       pool->link_offset ?: pool->stride, 1, gfp);
	return link;
}

void *ashlar_block_alloc(size_t size, size_t align, gfp_t gfp)
{
	struct pool *pool;
	void *p;

	if (ashlar_home_reentered() || ashlar_init())
		return NULL;
	if (size > MAX_CLASS_SIZE || align > SZ_4K)
		return ashlar_large_alloc(size, align, gfp);

	pool = &ashlar_class_pools[size_class(ALIGN(size ?: 1, align))];
	p = ashlar_object_alloc(pool, size, gfp);
	if (!p)
		return NULL;
	if (ASHLAR_SHADOWED)
		ashlar_poison_lift(pool, p);
	return gfp & __GFP_ZERO ? memset(p, 0, pool->stride) : p;
}

/* Returns what is wrong with freeing @p, or NULL if nothing is. */
static const char *mistake_in(const struct ashlar_slab *slab, const void *p)
{
	const struct link *link;
	size_t offset;

	if (!slab)
		return "double free, or pointer that was never allocated";
	if (!slab->pool)
		return p == slab->base ? NULL : "misaligned pointer";

	link = p + slab->pool->link_offset;
	offset = (void *)link - slab->base;
	if (slab_is_lone(slab) && !offset)
		return NULL;
	if (offset >= slab_span(slab) || (u32)offset % slab->pool->stride)
		return "misaligned pointer";
	return link_is_sealed(link) ? "double free" : NULL;
}

struct ashlar_slab *ashlar_block_find(const void *p)
{
	struct ashlar_slab *slab;
	const char *mistake;

	slab = is_vmalloc_addr(p) ? ashlar_vmalloc_find(p) : slab_of(p);
	mistake = mistake_in(slab, p);
	if (likely(!mistake))
		return slab;
	ashlar_home_misuse(mistake, p);
	return NULL;
}

size_t ashlar_block_size(const struct ashlar_slab *slab)
{
	if (!slab->pool)
		return large_size(slab);
	return slab->pool->link_offset ?: slab->pool->stride;
}

void ashlar_block_free(struct ashlar_slab *slab, void *p)
{
	struct pool *pool = slab->pool;

	if (ashlar_home_reentered())
		return;
	if (!pool) {
		ashlar_large_free(slab);
		return;
	}
	kmemleak_free(p);
	if (unlikely(slab_is_lone(slab))) {
		ashlar_lone_free(slab);
		return;
	}
	if (ASHLAR_SHADOWED)
		ashlar_poison_object(pool, p);
	else if (want_init_on_free() && !pool->link_offset)
		memset(p, 0, pool->stride);
	ashlar_heap_free(pool, p + pool->link_offset);
}

/*
 * Returns the headroom for a block that grows. A small one gets it from its
 * size class.
 */
static size_t headroom_for(size_t old_size, size_t size)
{
	return size > max_t(size_t, old_size, MAX_CLASS_SIZE) ?
		       old_size / GROWTH_SHARE :
		       0;
}

static size_t with_headroom(size_t old_size, size_t size, size_t headroom)
{
	return headroom ? max(size, old_size + headroom) : size;
}

/* Resizes a block to @size plus some @headroom, without a copy if it can. */
static void *try_realloc(struct ashlar_slab *slab, void *p, size_t size,
			 size_t headroom, gfp_t gfp)
{
	size_t old_size = ashlar_block_size(slab);
	void *moved;

	if (!slab->pool && size > MAX_CLASS_SIZE) {
		/*
		 * Resizing costs less than a copy, so half the headroom is
		 * enough.
		 */
		moved = ashlar_large_resize(
			slab, with_headroom(old_size, size, headroom / 2), gfp);
		if (moved)
			return moved;
	}
	moved = ashlar_block_alloc(with_headroom(old_size, size, headroom),
				   MIN_ALIGN, gfp);
	if (moved) {
		memcpy(moved, p, min(size, old_size));
		ashlar_block_free(slab, p);
	}
	return moved;
}

void *ashlar_block_realloc(struct ashlar_slab *slab, void *p, size_t size,
			   gfp_t gfp)
{
	size_t old_size = ashlar_block_size(slab);
	size_t headroom = headroom_for(old_size, size);
	void *moved = NULL;

	if (block_suits(old_size, size))
		return p;

	if (ashlar_home_reentered())
		return size > old_size ? NULL : p;
	if (with_headroom(old_size, size, headroom) > size)
		moved = try_realloc(slab, p, size, headroom,
				    (gfp & ~__GFP_NOFAIL) | __GFP_NOWARN);
	if (!moved)
		moved = try_realloc(slab, p, size, 0, gfp);
	/* Shrinking never fails. */
	return moved || size > old_size ? moved : p;
}

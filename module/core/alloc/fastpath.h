/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The fast paths, which take an object from this CPU's bin or put one there.
 * They are inline, so that malloc(), free() and the C++ operators are just
 * these.
 */
#ifndef ASHLAR_CORE_FASTPATH_H
#define ASHLAR_CORE_FASTPATH_H

#include <ashlar/alloc.h>
#include <linux/sched/mm.h>
#include <linux/string.h>

#include <core/base/gfp.h>
#include <core/cpu/heap.h>
#include <core/base/shadow.h>
#include <core/sample/sample.h>

/* These are the slow paths. A failure sets errno. @gfp and @align must be valid. */
void *ashlar_alloc_slow(size_t size, size_t align, gfp_t gfp);
void ashlar_free_slow(const void *p);

/* Takes the local lock, and returns its flags. cpu/local_lock.h defines @plain. */
static __always_inline unsigned long bin_lock(bool plain)
{
	unsigned long flags;

	if (plain)
		local_lock_plain(&ashlar_cpu.lock, flags);
	else
		local_lock_irqsave(&ashlar_cpu.lock, flags);
	return flags;
}

static __always_inline void bin_unlock(bool plain, unsigned long flags)
{
	if (plain)
		local_unlock_plain(&ashlar_cpu.lock, flags);
	else
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}

static __always_inline void *__alloc_from_bin(size_t size, bool plain)
{
	unsigned long flags;
	void *p;

	if (ASHLAR_WATCHED || unlikely(size > ashlar_sampling.fast_size))
		return NULL;
	flags = bin_lock(plain);
	p = bin_pop(locked_class_bin(size_bin_offset(size), flags));
	/* An unlock on each path spares the kernel a second test of the result. */
	if (unlikely(!p)) {
		bin_unlock(plain, flags);
		return NULL;
	}
	bin_unlock(plain, flags);
	return p;
}

/* Returns a block from this CPU's bin, or NULL if the slow path is needed. */
static __always_inline void *alloc_from_bin(size_t size)
{
	return __alloc_from_bin(size, false);
}

/* Returns a block that is aligned to @align, a power of two, or NULL as above. */
static __always_inline void *alloc_aligned_from_bin(size_t size, size_t align)
{
	if (unlikely(align > MIN_ALIGN)) {
		if (align > SZ_4K || size > MAX_CLASS_SIZE)
			return NULL;
		size = ALIGN(size ?: 1, align);
	}
	return alloc_from_bin(size);
}

/*
 * Returns the slab of @p if that is a live object of a size class. Any other
 * pointer gets NULL, and is left to ashlar_block_find().
 */
static __always_inline struct ashlar_slab *class_slab_of(const void *p)
{
	struct ashlar_slab *slab;

	/* In both homes, is_vmalloc_addr() is true of NULL. */
	if (ASHLAR_WATCHED || unlikely(is_vmalloc_addr(p)))
		return NULL;
	slab = slab_of(p);
	if (unlikely(!slab || !slab_has_object(slab, p) || link_is_freed(p)))
		return NULL;
	return slab;
}

static __always_inline bool __free_to_bin(const void *p, bool plain)
{
	struct ashlar_slab *slab = class_slab_of(p);
	struct link *link = (struct link *)p;
	unsigned long flags;

	if (unlikely(!slab))
		return false;
	flags = bin_lock(plain);
	if (unlikely(!bin_push(locked_class_bin(slab->bin_offset, flags),
			       link))) {
		bin_unlock(plain, flags);
		return false;
	}
	bin_unlock(plain, flags);
	return true;
}

/* Frees @p to this CPU's bin, or returns false if the slow path is needed. */
static __always_inline bool free_to_bin(const void *p)
{
	return !want_init_on_free() && __free_to_bin(p, false);
}

static __always_inline void free_block(const void *p)
{
	if (unlikely(in_nmi() || !free_to_bin(p)) && p)
		ashlar_free_slow(p);
}

/*
 * Tells whether a block of @old_size can stay as it is for @size, wasting
 * little more than its headroom.
 */
static __always_inline bool block_suits(size_t old_size, size_t size)
{
	return size <= old_size &&
	       old_size - size <= old_size / (GROWTH_SHARE - 1) + MIN_ALIGN;
}

/*
 * The fast path of realloc(). It keeps a small block that suits @size, or moves
 * one that grows into a block from the bin. Returns NULL if the slow path is
 * needed.
 */
static __always_inline void *grow_from_bin(void *p, size_t size)
{
	struct ashlar_slab *slab = class_slab_of(p);
	void *moved;

	if (!slab || !size)
		return NULL;
	if (size <= slab->pool->stride)
		return block_suits(slab->pool->stride, size) ? p : NULL;
	moved = alloc_from_bin(size);
	if (unlikely(!moved))
		return NULL;
	memcpy(moved, p, slab->pool->stride);
	free_block(p);
	return moved;
}

#endif /* ASHLAR_CORE_FASTPATH_H */

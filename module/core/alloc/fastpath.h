/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The fast paths, inline so that malloc() and operator new are just these. */
#ifndef ASHLAR_CORE_FASTPATH_H
#define ASHLAR_CORE_FASTPATH_H

#include <ashlar/alloc.h>
#include <linux/string.h>

#include <core/base/gfp.h>
#include <core/cpu/heap.h>
#include <core/base/shadow.h>
#include <core/sample/sample.h>

/* They set errno on failure. @gfp and @align are known to be good. */
void *ashlar_alloc_slow(size_t size, size_t align, gfp_t gfp);
void ashlar_free_slow(const void *p);

/* A block from this CPU's bin, or NULL if it takes the slow path to get one. */
static __always_inline void *alloc_from_bin(size_t size)
{
	unsigned long flags;
	void *p;

	if (ASHLAR_SHADOWED || unlikely(size > ashlar_sampling.fast_size))
		return NULL;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	p = bin_pop(locked_class_bin(size_bin_offset(size), flags));
	/* An unlock on each path spares the kernel a second test of the result. */
	if (unlikely(!p)) {
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);
		return NULL;
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return p;
}

/* The same, for an @align that is a power of two. */
static __always_inline void *alloc_aligned_from_bin(size_t size, size_t align)
{
	if (unlikely(align > MIN_ALIGN)) {
		if (align > SZ_4K || size > MAX_CLASS_SIZE)
			return NULL;
		size = ALIGN(size ?: 1, align);
	}
	return alloc_from_bin(size);
}

/* The slab of a live object of a size class. NULL leaves @p to ashlar_block_find(). */
static __always_inline struct ashlar_slab *class_slab_of(const void *p)
{
	struct ashlar_slab *slab;

	if (ASHLAR_SHADOWED || unlikely(is_vmalloc_addr(p) || !p))
		return NULL;
	slab = slab_of(p);
	if (unlikely(!slab || !slab_has_object(slab, p) || link_is_freed(p)))
		return NULL;
	return slab;
}

static __always_inline bool free_to_bin(const void *p)
{
	struct ashlar_slab *slab = class_slab_of(p);
	struct link *link = (struct link *)p;
	unsigned long flags;

	if (unlikely(!slab))
		return false;
	local_lock_irqsave(&ashlar_cpu.lock, flags);
	if (unlikely(!bin_push(locked_class_bin(slab->bin_offset, flags),
			       link))) {
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);
		return false;
	}
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
	return true;
}

static __always_inline void free_block(const void *p)
{
	if (unlikely(in_nmi() || !free_to_bin(p)) && p)
		ashlar_free_slow(p);
}

#endif /* ASHLAR_CORE_FASTPATH_H */

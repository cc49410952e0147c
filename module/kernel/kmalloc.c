// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The kmalloc() family of <ashlar/slab.h>. What it cannot serve, the kernel does.
 *
 * Kernel code relies on more of SLUB's layout than the size that it asks for:
 *
 * - A block is aligned to the largest power of two that divides its size.
 * - The DMA layer asks kmalloc_size_roundup() whether a block has its cache lines
 *   to itself, and skips the bounce buffer if so.
 * - A block lies in one page, or in one compound page.
 *
 * So a request is rounded up to the size that SLUB would give it, and is served
 * only if it fits in a page. Ashlar's pages are never compound, because the
 * kernel's kfree() takes a compound page for its own without a warning.
 */
#include <ashlar/cache.h>
#include <core/alloc/fastpath.h>
#include <core/alloc/redzone.h>

#include "glue.h"

static_assert(__GFP_BITS_SHIFT <= 31, "ASHLAR_GFP_SLUB is taken");

#define MAX_KMALLOC_SIZE (SZ_4K - REDZONE_SIZE)

/* SLUB's sizes are multiples of this. They depend on the machine's devices. */
#define BUCKET_STEP 8

static u16 buckets[SZ_4K / BUCKET_STEP] __ro_after_init;

static __always_inline bool size_is_served(size_t size)
{
	return size - 1 < MAX_KMALLOC_SIZE;
}

static __always_inline size_t bucket_of(size_t size)
{
	return buckets[(size - 1) / BUCKET_STEP];
}

static struct pool *pool_of(size_t size)
{
	return &ashlar_class_pools[size_class(bucket_of(size))];
}

void __init ashlar_kmalloc_init(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(buckets); i++) {
		size_t size = (i + 1) * BUCKET_STEP;

		buckets[i] = kmalloc_size_roundup(size);
		pool_of(size)->within_pages = true;
	}
}

static __always_inline bool is_served(size_t size, gfp_t gfp)
{
	return size_is_served(size) && gfp_is_served(gfp) &&
	       !needs_charging(gfp);
}

static noinline void *kmalloc_slow(size_t size, gfp_t gfp)
{
	size_t room;

	if (!is_served(size, gfp))
		return kmalloc(size, gfp & ~ASHLAR_GFP_SLUB);
	if (!ASHLAR_SHADOWED)
		return ashlar_alloc(bucket_of(size), gfp);

	/* KASAN needs the true size. A power of two keeps every promise above. */
	room = max(size + REDZONE_SIZE, bucket_of(size));
	return ashlar_alloc_aligned(size, roundup_pow_of_two(room), gfp);
}

static noinline void *kmalloc_with_flags(size_t size, gfp_t gfp)
{
	void *p = NULL;

	if (likely(size_is_served(size) && gfp_is_served(gfp) &&
		   !(gfp & __GFP_ACCOUNT)))
		p = alloc_from_bin(bucket_of(size));
	if (unlikely(!p))
		return kmalloc_slow(size, gfp);
	might_alloc(gfp);
	if (want_init_on_alloc(gfp))
		return memset(p, 0, slab_of(p)->pool->stride);
	return p;
}

void *ashlar_kmalloc(size_t size, gfp_t gfp)
{
	if (unlikely(!gfp_flags_plain(gfp) || gfp & __GFP_ACCOUNT) ||
	    unlikely(!size_is_served(size)) || unlikely(!alloc_is_plain()))
		return kmalloc_with_flags(size, gfp);
	might_alloc(gfp);
	return __alloc_from_bin(bucket_of(size), true) ?:
							 kmalloc_slow(size, gfp);
}

void *ashlar_kmalloc_node(size_t size, gfp_t gfp, int node)
{
	struct ashlar_cache *cache = NULL;

	if (is_served(size, gfp)) {
		if (any_node_will_do(node))
			return ashlar_kmalloc(size, gfp);
		cache = ashlar_cache_on_node(pool_of(size), node);
	}
	return cache ? ashlar_cache_alloc(cache, gfp) :
		       kmalloc_node(size, gfp & ~ASHLAR_GFP_SLUB, node);
}

/* @align is for a vmalloc area: kmalloc() aligns by the size alone. */
static void *kvmalloc_aligned(size_t size, size_t align, gfp_t gfp, int node)
{
	if (size_is_served(size))
		return ashlar_kmalloc_node(size, gfp, node);
	return kernel_kvmalloc(size, align, gfp & ~ASHLAR_GFP_SLUB, node);
}

void *ashlar_kvmalloc_node(size_t size, gfp_t gfp, int node)
{
	return kvmalloc_aligned(size, 1, gfp, node);
}

/* @p is NULL, ZERO_SIZE_PTR or a block of Ashlar's. */
static void *resize(const void *p, size_t size, size_t align, gfp_t gfp,
		    int node, bool may_map)
{
	size_t room = ZERO_OR_NULL_PTR(p) ? 0 : ashlar_size(p);
	bool fits = size && size <= room && gfp_is_served(gfp) &&
		    IS_ALIGNED((unsigned long)p, align);
	void *moved;

	/* Under KASAN the red zone has to move. */
	if (fits && !ASHLAR_SHADOWED) {
		/* It may grow again, into what must then be zeroes. */
		if (want_init_on_alloc(gfp))
			memset((void *)p + size, 0, room - size);
		return (void *)p;
	}
	moved = may_map ? kvmalloc_aligned(size, align, gfp, node) :
			  ashlar_kmalloc_node(size, gfp, node);
	if (!moved)
		return fits ? (void *)p : NULL;
	if (size && room)
		memcpy(moved, p, min(size, room));
	ashlar_kfree(p);
	return moved;
}

/* A block of the kernel's stays so, since the kernel may be the one to free it. */
static bool is_kernels(const void *p)
{
	return !ZERO_OR_NULL_PTR(p) && !ashlar_owns(p);
}

void *ashlar_krealloc(const void *p, size_t size, size_t align, gfp_t gfp,
		      int node)
{
	if (is_kernels(p))
		return kernel_krealloc(p, size, align, gfp & ~ASHLAR_GFP_SLUB,
				       node);
	return resize(p, size, align, gfp, node, false);
}

/* @old_size is SIZE_MAX in kernels whose callers do not give it. */
void *ashlar_kvrealloc(const void *p, size_t old_size, size_t size,
		       size_t align, gfp_t gfp, int node)
{
	if (is_kernels(p))
		return kernel_kvrealloc(p, old_size, size, align,
					gfp & ~ASHLAR_GFP_SLUB, node);
	if (old_size != SIZE_MAX && size <= old_size)
		return (void *)p;
	return resize(p, size, align, gfp, node, true);
}

char *ashlar_kvasprintf(gfp_t gfp, const char *format, va_list arguments)
{
	va_list again;
	size_t size;
	char *text;

	va_copy(again, arguments);
	size = vsnprintf(NULL, 0, format, arguments) + 1;
	text = ashlar_kmalloc(size, gfp);
	if (text)
		vsnprintf(text, size, format, again);
	va_end(again);
	return text;
}

char *ashlar_kasprintf(gfp_t gfp, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	text = ashlar_kvasprintf(gfp, format, arguments);
	va_end(arguments);
	return text;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The kmalloc() family of <ashlar/slab.h>. What it cannot serve, the kernel does. */
#include <ashlar/cache.h>
#include <core/alloc/fastpath.h>
#include <core/alloc/large.h>
#include <core/alloc/redzone.h>

#include "glue.h"

static_assert(__GFP_BITS_SHIFT <= 31, "ASHLAR_GFP_SLUB is taken");

bool ashlar_owns(const void *p)
{
	if (likely(!is_vmalloc_addr(p)))
		return slab_of(p);
	return (is_vmalloc_addr)(p) && ashlar_huge_find(p);
}

/* Where devices do not snoop, a block has its cache lines to itself. */
static __always_inline size_t dma_size(size_t size)
{
	if (ARCH_KMALLOC_MINALIGN <= MIN_ALIGN)
		return size;
	return ALIGN(size, ARCH_KMALLOC_MINALIGN);
}

/*
 * kmalloc() aligns to the largest power of two that divides the size. Classes
 * and page runs do so of themselves, but a red zone changes the class.
 */
static size_t natural_alignment(size_t size)
{
	return ASHLAR_SHADOWED && size <= MAX_CLASS_SIZE ? size & -size : 0;
}

static noinline void *kmalloc_slow(size_t size, gfp_t gfp)
{
	if (!gfp_is_served(gfp) || !size ||
	    size > KMALLOC_MAX_SIZE - REDZONE_SIZE)
		return kmalloc(size, gfp & ~ASHLAR_GFP_SLUB);
	size = dma_size(size);
	return ashlar_alloc_aligned(size, natural_alignment(size),
				    gfp | __GFP_COMP);
}

static noinline void *kmalloc_with_flags(size_t size, gfp_t gfp)
{
	void *p = NULL;

	if (likely(gfp_is_served(gfp) && dma_size(size)))
		p = alloc_from_bin(dma_size(size));
	if (unlikely(!p))
		return kmalloc_slow(size, gfp);
	might_alloc(gfp);
	if (want_init_on_alloc(gfp))
		return memset(p, 0, slab_of(p)->pool->stride);
	return p;
}

void *ashlar_kmalloc(size_t size, gfp_t gfp)
{
	if (unlikely(!gfp_flags_plain(gfp) || !dma_size(size)) ||
	    unlikely(!ashlar_home_alloc_is_plain()))
		return kmalloc_with_flags(size, gfp);
	might_alloc(gfp);
	return __alloc_from_bin(dma_size(size), true) ?:
							kmalloc_slow(size, gfp);
}

void *ashlar_kmalloc_node(size_t size, gfp_t gfp, int node)
{
	struct ashlar_cache *cache = NULL;

	if (any_node_will_do(node))
		return ashlar_kmalloc(size, gfp);
	if (gfp_is_served(gfp) && size && size <= SZ_4K) {
		struct pool *pool =
			&ashlar_class_pools[size_class(dma_size(size))];

		cache = ashlar_cache_on_node(pool, node);
	}
	return cache ? ashlar_cache_alloc(cache, gfp) :
		       kmalloc_node(size, gfp & ~ASHLAR_GFP_SLUB, node);
}

void *ashlar_kvmalloc_node(size_t size, gfp_t gfp, int node)
{
	void *p;

	if (size <= PAGE_SIZE || !gfpflags_allow_blocking(gfp))
		return ashlar_kmalloc_node(size, gfp, node);
	if (!gfp_is_served(gfp) || !any_node_will_do(node) || size > INT_MAX)
		return kvmalloc_node(size, gfp & ~ASHLAR_GFP_SLUB, node);
	gfp &= ~__GFP_COMP;
	if (size > MAX_CLASS_SIZE)
		return ashlar_alloc(size, gfp);

	/* A slab needs whole blocks of pages. With this alignment it is a large block. */
	p = ashlar_kmalloc(size, gfp_try(gfp));
	return p ?: ashlar_alloc_aligned(size, 2 * PAGE_SIZE, gfp);
}

static void *resize(const void *p, size_t size, gfp_t gfp, bool may_map)
{
	size_t room = ashlar_size(p);
	bool fits = size && size <= room && gfp_is_served(gfp);
	void *moved;

	/* Under KASAN the red zone has to move. */
	if (fits && !ASHLAR_SHADOWED) {
		/* It may grow again, into what must then be zeroes. */
		if (want_init_on_alloc(gfp))
			memset((void *)p + size, 0, room - size);
		return (void *)p;
	}
	moved = may_map ? ashlar_kvmalloc_node(size, gfp, NUMA_NO_NODE) :
			  ashlar_kmalloc(size, gfp);
	if (!moved)
		return fits ? (void *)p : NULL;
	if (size)
		memcpy(moved, p, min(size, room));
	ashlar_free(p);
	return moved;
}

/* A block of the kernel's stays so, since the kernel may be the one to free it. */
void *ashlar_krealloc(const void *p, size_t size, gfp_t gfp)
{
	if (ZERO_OR_NULL_PTR(p))
		return ashlar_kmalloc(size, gfp);
	if (!ashlar_owns(p))
		return krealloc(p, size, gfp & ~ASHLAR_GFP_SLUB);
	return resize(p, size, gfp, false);
}

/* @old_size is SIZE_MAX in kernels whose callers do not give it. */
void *ashlar_kvrealloc(const void *p, size_t old_size, size_t size, gfp_t gfp)
{
	if (ZERO_OR_NULL_PTR(p))
		return ashlar_kvmalloc_node(size, gfp, NUMA_NO_NODE);
	if (!ashlar_owns(p))
		return kvrealloc_sized(p, old_size, size,
				       gfp & ~ASHLAR_GFP_SLUB);
	if (old_size != SIZE_MAX && size <= old_size)
		return (void *)p;
	return resize(p, size, gfp, true);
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

size_t ashlar_ksize(const void *p)
{
	return ashlar_owns(p) ? ashlar_size(p) : ksize(p);
}

static noinline void kfree_slow(const void *p)
{
	if (ZERO_OR_NULL_PTR(p))
		return;
	if (ashlar_owns(p))
		free_block(p);
	else
		kfree(p);
}

void ashlar_kfree(const void *p)
{
	if (unlikely(!ashlar_home_free_is_plain() || !__free_to_bin(p, true)))
		kfree_slow(p);
}

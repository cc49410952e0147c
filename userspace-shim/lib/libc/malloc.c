// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The malloc family, with glibc's behaviour wherever the standards leave room.
 *
 * Valgrind replaces only the functions that it knows. The others really call one
 * of those, which is noinline, so that no block crosses between its heap and ours.
 */
#include <core/alloc/fastpath.h>
#include <errno.h>
#include <linux/log2.h>
#include <linux/overflow.h>
#include <unistd.h>

#include "../../shim/home/emergency.h"
#include "../../shim/home/hooks.h"
#include "free.h"
#include "malloc.h"

/*
 * Rounds up a thread's first requests, so that they share a few size classes. A
 * tiny program or an idle thread pays mostly for the first page of each class
 * that it uses.
 */
static size_t early_size(size_t size)
{
	static __thread unsigned int nr_early;

	if (ASHLAR_SHADOWED || likely(nr_early == EARLY_REQUESTS))
		return size;
	nr_early++;
	if (size > PAGE_SIZE)
		return size;
	return roundup_pow_of_two(max_t(size_t, size, L1_CACHE_BYTES));
}

static noinline void *allocate_sampling(size_t size, size_t align, gfp_t gfp,
					void *caller)
{
	void *p;

	ashlar_malloc_caller = caller;
	p = ashlar_alloc_slow(size, align, gfp);
	ashlar_malloc_caller = NULL;
	return p;
}

static noinline void *allocate_slower(size_t size, size_t align, gfp_t gfp,
				      void *caller)
{
	align = max_t(size_t, align, MIN_ALIGN);
	if (ashlar_home_reentered())
		return ashlar_emergency_alloc(size, align);
	if (unlikely(ashlar_sampling.interval))
		return allocate_sampling(size, align, gfp, caller);
	return ashlar_alloc_slow(early_size(size), align, gfp);
}

static noinline void *allocate_slow(size_t size, size_t align, void *caller)
{
	return alloc_aligned_between_samples(size, align) ?:
		       allocate_slower(size, align, GFP_KERNEL, caller);
}

static noinline void *allocate_zeroed_slow(size_t size, void *caller)
{
	void *p = alloc_between_samples(size);

	if (p)
		return memset(p, 0, size);
	return allocate_slower(size, MIN_ALIGN, GFP_KERNEL | __GFP_ZERO,
			       caller);
}

static __always_inline void *allocate(size_t size, size_t align)
{
	void *p = alloc_aligned_from_bin(size, align);

	if (likely(p))
		return p;
	return allocate_slow(size, align, __builtin_return_address(0));
}

ASHLAR_API void *malloc(size_t size)
{
	return allocate(size, MIN_ALIGN);
}

noinline void ashlar_libc_free_slow(void *p)
{
	if (!ashlar_emergency_size(p))
		ashlar_free_slow(p);
}

ASHLAR_API noinline void free(void *p)
{
	libc_free(p);
}

/* The size is no shortcut: checking the pointer needs its slab anyway. */
void free_sized(void *p, size_t size)
{
	free(p);
}

void free_aligned_sized(void *p, size_t align, size_t size)
{
	free(p);
}

ASHLAR_API void *calloc(size_t count, size_t size)
{
	void *p;

	if (check_mul_overflow(count, size, &size))
		return ashlar_home_fail(ENOMEM);
	p = alloc_from_bin(size);
	if (unlikely(!p))
		return allocate_zeroed_slow(size, __builtin_return_address(0));
	/* The link was zeroed as the block left its free list. */
	return size <= sizeof(struct link) ? p : memset(p, 0, size);
}

static size_t usable_size(void *p)
{
	return ashlar_emergency_size(p) ?: ashlar_size(p);
}

static noinline void *reallocate(void *p, size_t size)
{
	void *moved;

	if (likely(!ashlar_home_reentered() && !ashlar_emergency_size(p)))
		return ashlar_realloc(p, size, GFP_KERNEL);
	if (p && !size)
		return NULL;
	moved = allocate(size, MIN_ALIGN);
	return moved && p ? memcpy(moved, p, min(size, usable_size(p))) : moved;
}

ASHLAR_API noinline void *realloc(void *p, size_t size)
{
	return grow_from_bin(p, size) ?: reallocate(p, size);
}

ASHLAR_API void *reallocarray(void *p, size_t count, size_t size)
{
	if (check_mul_overflow(count, size, &size))
		return ashlar_home_fail(ENOMEM);
	return realloc(p, size);
}

ASHLAR_API void *aligned_alloc(size_t align, size_t size)
{
	if (unlikely(!is_power_of_2(align)))
		return ashlar_home_fail(EINVAL);
	return allocate(size, align);
}

ASHLAR_API int posix_memalign(void **result, size_t align, size_t size)
{
	void *p;

	if (!is_power_of_2(align) || align < sizeof(void *))
		return EINVAL;
	p = allocate(size, align);
	if (!p)
		return ENOMEM;
	*result = p;
	return 0;
}

/* Takes any alignment, and rounds it up. */
ASHLAR_API noinline void *memalign(size_t align, size_t size)
{
	if (align > SIZE_MAX / 2 + 1)
		return ashlar_home_fail(EINVAL);
	return allocate(size, roundup_pow_of_two(align ?: 1));
}

ASHLAR_API void *valloc(size_t size)
{
	return memalign(getpagesize(), size);
}

void *pvalloc(size_t size)
{
	size_t page_size = getpagesize();

	if (size > SIZE_MAX - page_size)
		return ashlar_home_fail(ENOMEM);
	return memalign(page_size, ALIGN(size, page_size));
}

ASHLAR_API size_t malloc_usable_size(void *p)
{
	return usable_size(p);
}

int malloc_trim(size_t pad)
{
	return ashlar_trim() > 0;
}

/*
 * In a static link, a call to any of these would pull in glibc's own malloc
 * beside ours. musl has functions of the same names for its private heap.
 */
#ifdef __GLIBC__
#if __has_attribute(copy)
#define SAME_AS(name) __alias(name) __attribute__((copy(name)))
#else
#define SAME_AS(name) __alias(name)
#endif

ASHLAR_API void *__libc_malloc(size_t size) SAME_AS(malloc);
ASHLAR_API void __libc_free(void *p) SAME_AS(free);
ASHLAR_API void *__libc_calloc(size_t count, size_t size) SAME_AS(calloc);
ASHLAR_API void *__libc_realloc(void *p, size_t size) SAME_AS(realloc);
ASHLAR_API void *__libc_memalign(size_t align, size_t size) SAME_AS(memalign);
ASHLAR_API void *__libc_valloc(size_t size) SAME_AS(valloc);
ASHLAR_API void *__libc_pvalloc(size_t size) SAME_AS(pvalloc);
ASHLAR_API void cfree(void *p) SAME_AS(free);
#endif

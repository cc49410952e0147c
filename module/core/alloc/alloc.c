// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The functions of <ashlar/alloc.h>, which check their arguments and pick a
 * path.
 */
#include <linux/errno.h>
#include <linux/log2.h>

#include "fastpath.h"
#include "dispatch.h"
#include "redzone.h"

noinline void *ashlar_alloc_slow(size_t size, size_t align, gfp_t gfp)
{
	void *p = ASHLAR_SHADOWED ? ashlar_redzone_alloc(size, align, gfp) :
				    ashlar_block_alloc(size, align, gfp);

	return p ?: ashlar_home_fail(ENOMEM);
}

static __always_inline void *alloc_block(size_t size, size_t align, gfp_t gfp)
{
	void *p;

	if (unlikely(!ashlar_gfp_valid(gfp)))
		return ashlar_home_fail(EINVAL);
	might_alloc(gfp);
	gfp = gfp_with_init(gfp);

	p = alloc_aligned_from_bin(size, align);
	if (unlikely(!p))
		return ashlar_alloc_slow(size, align, gfp);
	if (unlikely(gfp & __GFP_ZERO))
		return memset(p, 0, slab_of(p)->pool->stride);
	return p;
}

static noinline void *alloc_with_flags(size_t size, gfp_t gfp)
{
	return alloc_block(size, MIN_ALIGN, gfp);
}

void *ashlar_alloc(size_t size, gfp_t gfp)
{
	if (unlikely(!gfp_flags_plain(gfp)) || unlikely(!alloc_is_plain()))
		return alloc_with_flags(size, gfp);
	might_alloc(gfp);
	return __alloc_from_bin(size, true) ?: alloc_with_flags(size, gfp);
}

void *ashlar_alloc_aligned(size_t size, size_t align, gfp_t gfp)
{
	if (align && !is_power_of_2(align))
		return ashlar_home_fail(EINVAL);
	return alloc_block(size, max_t(size_t, align, MIN_ALIGN), gfp);
}

noinline void ashlar_free_slow(const void *p)
{
	struct ashlar_slab *slab;

	if (in_nmi()) {
		ashlar_home_misuse("free in an NMI", p);
		return;
	}
	slab = ashlar_block_find(p);
	if (slab && (!ASHLAR_SHADOWED || ashlar_redzone_check(slab, p)))
		ashlar_block_free(slab, (void *)p);
}

static noinline void free_in_any_context(const void *p)
{
	free_block(p);
}

void ashlar_free(const void *p)
{
	if (unlikely(!free_is_plain()))
		free_in_any_context(p);
	else if (unlikely(!__free_to_bin(p, true)) && p)
		ashlar_free_slow(p);
}

static noinline void *realloc_slow(void *p, size_t size, gfp_t gfp)
{
	struct ashlar_slab *slab;

	if (!p)
		return ashlar_alloc(size, gfp);
	if (!ashlar_gfp_valid(gfp))
		return ashlar_home_fail(EINVAL);
	if (!size) {
		ashlar_free(p);
		return NULL;
	}
	might_alloc(gfp);
	gfp = gfp_with_init(gfp);
	slab = ashlar_block_find(p);
	if (!slab)
		return ashlar_home_fail(EINVAL);
	if (slab->pool && pool_is_cache(slab->pool)) {
		ashlar_home_misuse("realloc of a cache's object", p);
		return ashlar_home_fail(EINVAL);
	}

	p = ASHLAR_SHADOWED ? ashlar_redzone_realloc(slab, p, size, gfp) :
			      ashlar_block_realloc(slab, p, size, gfp);
	return p ?: ashlar_home_fail(ENOMEM);
}

void *ashlar_realloc(void *p, size_t size, gfp_t gfp)
{
	if (!ashlar_gfp_plain(gfp))
		return realloc_slow(p, size, gfp);
	might_alloc(gfp);
	return grow_from_bin(p, size) ?: realloc_slow(p, size, gfp);
}

size_t ashlar_size(const void *p)
{
	struct ashlar_slab *slab = p ? ashlar_block_find(p) : NULL;

	if (!slab)
		return 0;
	return ASHLAR_SHADOWED ? ashlar_redzone_size(slab, p) :
				 ashlar_block_size(slab);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Puts guard bytes after each live block and checks them later, to catch
 * overflows.
 */
#include <linux/string.h>

#include "dispatch.h"
#include "redzone.h"

#if ASHLAR_SHADOWED

#define GUARD_BYTE 0xfd

/*
 * Only this many guard bytes are written: headroom can be vast, and an overflow
 * starts at its near end.
 */
#define MAX_GUARD 256

/*
 * The last word of a block holds the size that was asked for. It is encoded, so
 * that zeroes or text written over it do not pass for a size.
 */
static unsigned long *size_word(const struct ashlar_slab *slab, const void *p)
{
	return (unsigned long *)(p + ashlar_block_size(slab)) - 1;
}

static size_t guard_size(const struct ashlar_slab *slab, size_t size)
{
	return min_t(size_t, ashlar_block_size(slab) - sizeof(long) - size,
		     MAX_GUARD);
}

size_t ashlar_redzone_size(const struct ashlar_slab *slab, const void *p)
{
	return ashlar_peek(size_word(slab, p)) ^ ashlar_secret;
}

void *ashlar_redzone_set(void *p, size_t size)
{
	const struct ashlar_slab *slab = ashlar_block_find(p);
	size_t whole = ALIGN_DOWN(size, 8);

	memset(p + size, GUARD_BYTE, guard_size(slab, size));
	*size_word(slab, p) = size ^ ashlar_secret;

	ashlar_shadow(p + whole, ashlar_block_size(slab) - whole,
		      ASHLAR_ACCESS_REDZONE);
	ashlar_shadow(p + whole, size - whole, ASHLAR_ACCESS_OPEN);
	return p;
}

bool ashlar_redzone_check(const struct ashlar_slab *slab, const void *p)
{
	size_t size = ashlar_redzone_size(slab, p);
	size_t whole = ALIGN_DOWN(size, 8);
	const void *damage = size_word(slab, p);

	if (size <= ashlar_block_size(slab) - REDZONE_SIZE) {
		ashlar_shadow(p + whole, ashlar_block_size(slab) - whole,
			      ASHLAR_ACCESS_OPEN);
		damage = memchr_inv(p + size, GUARD_BYTE,
				    guard_size(slab, size));
	}
	if (damage)
		ashlar_home_misuse("write past the end of a block", damage);
	return !damage;
}

static size_t with_trailer(size_t size)
{
	return min_t(size_t, size, LONG_MAX) + REDZONE_SIZE;
}

void *ashlar_redzone_alloc(size_t size, size_t align, gfp_t gfp)
{
	void *p = ashlar_block_alloc(with_trailer(size), align, gfp);

	return p ? ashlar_redzone_set(p, size) : NULL;
}

void *ashlar_redzone_realloc(struct ashlar_slab *slab, void *p, size_t size,
			     gfp_t gfp)
{
	size_t old_size = ashlar_redzone_size(slab, p);
	size_t old_room = ashlar_block_size(slab);
	void *moved;

	if (!ashlar_redzone_check(slab, p))
		return NULL;
	moved = ashlar_block_realloc(slab, p, with_trailer(size), gfp);
	if (!moved) {
		ashlar_redzone_set(p, old_size);
		return NULL;
	}
	/*
	 * The caller expects zeroes past the old size, which is where the old
	 * red zone was.
	 */
	if (gfp & __GFP_ZERO && size > old_size)
		memset(moved + old_size, 0, min(size, old_room) - old_size);
	return ashlar_redzone_set(moved, size);
}

#endif /* ASHLAR_SHADOWED */

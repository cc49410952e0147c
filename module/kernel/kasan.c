// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Marks Ashlar's objects in generic KASAN's shadow memory. */
#include <linux/align.h>

#include <core/base/home.h>

#include "kasan.h"

void ashlar_home_shadow(const void *start, size_t size,
			enum ashlar_access access)
{
	size_t whole = ALIGN_DOWN(size, KASAN_GRANULE);

	if (!IS_ENABLED(CONFIG_KASAN_GENERIC))
		return;
	if (access != ASHLAR_ACCESS_OPEN) {
		kasan_poison(start, ALIGN(size, KASAN_GRANULE),
			     access == ASHLAR_ACCESS_FREED ? KASAN_FREED :
							     KASAN_REDZONE,
			     false);
		return;
	}
	kasan_poison(start, whole, 0, false);
	/* The mark of a partial granule is the number of its open bytes. */
	if (size > whole)
		kasan_poison(start + whole, KASAN_GRANULE, size - whole, false);
}

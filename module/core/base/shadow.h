/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Shows a memory checker which bytes of the allocator's pages are in use. */
#ifndef ASHLAR_CORE_SHADOW_H
#define ASHLAR_CORE_SHADOW_H

#include <linux/compiler.h>

#include "home.h"

#if defined(CONFIG_KASAN) || defined(CONFIG_ASHLAR_DEBUG)
#define ASHLAR_SHADOWED 1
#else
#define ASHLAR_SHADOWED 0
#endif

/* A checker has to see every call, so there are no fast paths. */
#if ASHLAR_SHADOWED || defined(CONFIG_DEBUG_KMEMLEAK) || \
	defined(CONFIG_FAILSLAB)
#define ASHLAR_WATCHED 1
#else
#define ASHLAR_WATCHED 0
#endif

/*
 * Shadow memory has a granule of 8 bytes, and @start is a multiple of that.
 * Only an open range may end inside a granule, whose rest is then closed.
 */
static __always_inline void ashlar_shadow(const void *start, size_t size,
					  enum ashlar_access access)
{
	if (ASHLAR_SHADOWED)
		ashlar_home_shadow(start, size, access);
}

/* The allocator's own words in closed memory. */
#ifdef CONFIG_ASHLAR_DEBUG
#define ashlar_peek ashlar_home_peek
#define ashlar_poke ashlar_home_poke
#else
static __no_kasan_or_inline unsigned long ashlar_peek(const unsigned long *word)
{
	return *word;
}

static __no_kasan_or_inline void ashlar_poke(unsigned long *word,
					     unsigned long value)
{
	*word = value;
}
#endif

#endif /* ASHLAR_CORE_SHADOW_H */

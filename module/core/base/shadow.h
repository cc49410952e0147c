/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Shows a memory checker which bytes of the allocator's pages the program may
 * touch. Those bytes are open, and all others are closed.
 */
#ifndef ASHLAR_CORE_SHADOW_H
#define ASHLAR_CORE_SHADOW_H

#include <linux/compiler.h>

#include "home.h"

#if defined(CONFIG_KASAN) || defined(CONFIG_ASHLAR_DEBUG)
#define ASHLAR_SHADOWED 1
#else
#define ASHLAR_SHADOWED 0
#endif

/* A build in which a checker has to see every call has no fast paths. */
#if ASHLAR_SHADOWED || defined(CONFIG_DEBUG_KMEMLEAK) || \
	defined(CONFIG_FAILSLAB)
#define ASHLAR_WATCHED 1
#else
#define ASHLAR_WATCHED 0
#endif

/*
 * Opens or closes a range. Shadow memory has a granule of 8 bytes, and @start
 * is a multiple of that. Only an open range may end inside a granule, whose
 * rest is then closed.
 */
static __always_inline void ashlar_shadow(const void *start, size_t size,
					  enum ashlar_access access)
{
	if (ASHLAR_SHADOWED)
		ashlar_home_shadow(start, size, access);
}

/*
 * These two read and write the allocator's own words in closed memory. Valgrind,
 * for which the debug build is made, watches even code that is not instrumented.
 */
#ifdef CONFIG_ASHLAR_DEBUG
#include <linux/kasan.h>

static __no_kasan_or_inline unsigned long ashlar_peek(const unsigned long *word)
{
	return READ_ONCE_NOCHECK(*word);
}

static __no_kasan_or_inline void ashlar_poke(unsigned long *word,
					     unsigned long value)
{
	kasan_disable_current();
	WRITE_ONCE(*word, value);
	kasan_enable_current();
}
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

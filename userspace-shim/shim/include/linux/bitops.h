/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Finds, counts and sets the bits of words and bitmaps. */
#ifndef ASHLAR_SHIM_LINUX_BITOPS_H
#define ASHLAR_SHIM_LINUX_BITOPS_H

#include <linux/types.h>

#include <stdbool.h>

#define BITS_PER_LONG 64
#define BIT(n) (1UL << (n))
#define GENMASK(high, low) ((~0UL >> (63 - (high))) & (~0UL << (low)))

/* @word must not be zero, here and in __fls(). */
static inline void __set_bit(unsigned long n, unsigned long *map)
{
	map[n / BITS_PER_LONG] |= BIT(n % BITS_PER_LONG);
}

static inline bool test_bit(unsigned long n, const unsigned long *map)
{
	return map[n / BITS_PER_LONG] & BIT(n % BITS_PER_LONG);
}

static inline unsigned long __ffs(unsigned long word)
{
	return __builtin_ctzl(word);
}

static inline unsigned long __fls(unsigned long word)
{
	return 63 - __builtin_clzl(word);
}

static inline unsigned long hweight_long(unsigned long word)
{
	return __builtin_popcountl(word);
}

#endif /* ASHLAR_SHIM_LINUX_BITOPS_H */

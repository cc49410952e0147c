/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Logarithms and powers of two. */
#ifndef ASHLAR_SHIM_LINUX_LOG2_H
#define ASHLAR_SHIM_LINUX_LOG2_H

#include <linux/bitops.h>

#define ilog2(n) (63 - __builtin_clzl(n))

static inline bool is_power_of_2(unsigned long n)
{
	return n && !(n & (n - 1));
}

static inline unsigned long roundup_pow_of_two(unsigned long n)
{
	return n == 1 ? 1 : 2UL << ilog2(n - 1);
}

#endif /* ASHLAR_SHIM_LINUX_LOG2_H */

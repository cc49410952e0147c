/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_SHIM_LINUX_HASH_H
#define ASHLAR_SHIM_LINUX_HASH_H

#include <linux/types.h>

/* Fibonacci hashing: the factor is 2^64 over the golden ratio. */
static inline u32 hash_ptr(const void *p, unsigned int bits)
{
	return (unsigned long)p * 0x9e3779b97f4a7c15UL >> (64 - bits);
}

#endif /* ASHLAR_SHIM_LINUX_HASH_H */

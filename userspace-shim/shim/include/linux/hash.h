/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Hashes numbers and pointers for hash tables. */
#ifndef ASHLAR_SHIM_LINUX_HASH_H
#define ASHLAR_SHIM_LINUX_HASH_H

#include <linux/types.h>

/* Fibonacci hashing: the factor is 2^64 over the golden ratio. */
static inline u32 hash_64(u64 value, unsigned int bits)
{
	return value * 0x9e3779b97f4a7c15UL >> (64 - bits);
}

#define hash_ptr(p, bits) hash_64((unsigned long)(p), bits)

#endif /* ASHLAR_SHIM_LINUX_HASH_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Comes before every source of the freestanding library. */
#ifndef ASHLAR_FREESTANDING_PRELUDE_H
#define ASHLAR_FREESTANDING_PRELUDE_H

/* Calls within the library then need no GOT, and so no loader. */
#pragma GCC visibility push(hidden)

/* The program may have functions of these names, or get them from a libc. */
#define memcmp ashlar_memcmp
#define memcpy ashlar_memcpy
#define memset ashlar_memset
#define strlen ashlar_strlen
#define get_random_u64 ashlar_random

#endif /* ASHLAR_FREESTANDING_PRELUDE_H */

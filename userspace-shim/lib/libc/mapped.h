/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How libashlar-gcc.so tells the allocator of the heap of gcc's collector. */
#ifndef ASHLAR_LIBC_MAPPED_H
#define ASHLAR_LIBC_MAPPED_H

#include <ashlar/types.h>

/*
 * The collector is to have @collected bytes mapped in all. Returns false, with
 * nothing changed, if that would pass ASHLAR_LIMIT. It is for one thread.
 */
ASHLAR_API bool ashlar_mapped(size_t collected);

#endif /* ASHLAR_LIBC_MAPPED_H */

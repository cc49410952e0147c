/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The fast path of free() and operator delete. */
#ifndef ASHLAR_LIBC_FREE_H
#define ASHLAR_LIBC_FREE_H

#include <core/alloc/fastpath.h>

void ashlar_libc_free_slow(void *p);

static __always_inline void libc_free(void *p)
{
	if (unlikely(!free_to_bin(p)) && p)
		ashlar_libc_free_slow(p);
}

#endif /* ASHLAR_LIBC_FREE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The malloc family: C23's, POSIX's and the old ones that libc may call. */
#ifndef ASHLAR_LIBC_MALLOC_H
#define ASHLAR_LIBC_MALLOC_H

#include <ashlar/types.h>
#include <malloc.h>
#include <stdlib.h>

/* Not every libc declares these. */
ASHLAR_API void *pvalloc(size_t size);
ASHLAR_API void free_sized(void *p, size_t size);
ASHLAR_API void free_aligned_sized(void *p, size_t align, size_t size);
ASHLAR_API int malloc_trim(size_t pad);

#endif /* ASHLAR_LIBC_MALLOC_H */

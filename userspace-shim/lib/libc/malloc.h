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

/* glibc has these names too, and declares them nowhere. */
#ifdef __GLIBC__
extern ASHLAR_API __typeof__(malloc) __libc_malloc;
extern ASHLAR_API __typeof__(calloc) __libc_calloc;
extern ASHLAR_API __typeof__(realloc) __libc_realloc;
extern ASHLAR_API __typeof__(free) __libc_free;
#endif

#endif /* ASHLAR_LIBC_MALLOC_H */

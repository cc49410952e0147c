/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_COMMON_PRELOAD_H
#define ASHLAR_TOOLS_COMMON_PRELOAD_H

#include <stdbool.h>

/* The absolute path of libashlar-malloc.so. Dies if it is missing. */
char *malloc_library(void);

/*
 * A value for LD_PRELOAD: @library, then the rest of @list, which may be NULL.
 * @library is an absolute path, or a soname for the loader to look for.
 */
char *preload_prepend(const char *library, const char *list);

/*
 * The same, with libashlar-gcc.so last if it is installed. Its mmap() calls no
 * other library's, so it must not hide one that @list holds.
 */
char *preload_with_gcc(const char *library, const char *list);

bool same_file(const char *a, const char *b);

#endif

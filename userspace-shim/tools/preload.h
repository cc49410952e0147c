/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_PRELOAD_H
#define ASHLAR_TOOLS_PRELOAD_H

#include <stdbool.h>

#define MALLOC_LIBRARY "libashlar-malloc.so"

/* The absolute path of one of Ashlar's own libraries. Dies if it is missing. */
char *own_library(const char *name);

/*
 * A value for LD_PRELOAD: @library, then the rest of @list, which may be NULL.
 * @library is an absolute path, or a soname for the loader to look for.
 */
char *preload_prepend(const char *library, const char *list);

bool same_file(const char *a, const char *b);

#endif

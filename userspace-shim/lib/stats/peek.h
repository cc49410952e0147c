/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Reading memory that may not be there, or that another thread may unmap. */
#ifndef ASHLAR_STATS_PEEK_H
#define ASHLAR_STATS_PEEK_H

#include <stddef.h>
#include <stdint.h>

/* Copies up to the first page that cannot be read, and returns the bytes copied. */
size_t peek_memory(void *to, uintptr_t from, size_t size);

#endif /* ASHLAR_STATS_PEEK_H */

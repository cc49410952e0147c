/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_BENCH_MOLD_MALLOC_H
#define ASHLAR_BENCH_MOLD_MALLOC_H

#include <stddef.h>

void *mi_new(size_t size);
void *mi_new_aligned(size_t size, size_t align);
void *mi_new_nothrow(size_t size);
void *mi_new_aligned_nothrow(size_t size, size_t align);
void mi_free(void *p);
void mi_option_disable(void);

#endif /* ASHLAR_BENCH_MOLD_MALLOC_H */

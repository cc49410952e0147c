/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* When dirty pages are worse than clean ones. Hold no lock. */
#ifndef ASHLAR_KERNEL_MM_SPARSE_H
#define ASHLAR_KERNEL_MM_SPARSE_H

#include <stdbool.h>
#include <stddef.h>

/* For pages that are about to be freed. */
void sparse_observe(void *start, size_t size);

/* Whether a new block of @size bytes is better off without its dirty pages. */
bool sparse_expected(size_t size);

#endif /* ASHLAR_KERNEL_MM_SPARSE_H */

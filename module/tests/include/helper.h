/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Stands for the kernel's inline functions that allocate, which differ by version. */
#ifndef ASHLAR_TESTS_HELPER_H
#define ASHLAR_TESTS_HELPER_H

#include <linux/slab.h>

static inline void *helper_alloc(void)
{
	return kzalloc(64, GFP_KERNEL);
}

#endif /* ASHLAR_TESTS_HELPER_H */

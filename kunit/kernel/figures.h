/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_KUNIT_KERNEL_FIGURES_H
#define ASHLAR_KUNIT_KERNEL_FIGURES_H

#include <ashlar/ashlar.h>

#include "../support.h"

static inline size_t bytes_held_after_trim(void)
{
	ashlar_trim();
	return support_stats().held;
}

#endif /* ASHLAR_KUNIT_KERNEL_FIGURES_H */

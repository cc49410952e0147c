// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <linux/build_bug.h>

#include "size_class.h"

static_assert(CLASS_SIZE(NR_CLASSES - 1) == MAX_CLASS_SIZE);

/* clang-format off */
#define SIZES_OF(class) \
	[CLASS_SIZE((class) - 1) / MIN_ALIGN + 1 ... CLASS_SIZE(class) / MIN_ALIGN] = (class)

#define EIGHT_CLASSES(first) \
	SIZES_OF(first), SIZES_OF((first) + 1), SIZES_OF((first) + 2), SIZES_OF((first) + 3), \
	SIZES_OF((first) + 4), SIZES_OF((first) + 5), SIZES_OF((first) + 6), SIZES_OF((first) + 7)

const u8 ashlar_class_table[MAX_CLASS_SIZE / MIN_ALIGN + 1] = {
	0, 0, 1, 2, 3, 4, 5, 6, 7,
	EIGHT_CLASSES(8), EIGHT_CLASSES(16), EIGHT_CLASSES(24), EIGHT_CLASSES(32),
	EIGHT_CLASSES(40), EIGHT_CLASSES(48), EIGHT_CLASSES(56), EIGHT_CLASSES(64),
};

/* clang-format on */

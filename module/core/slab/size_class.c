// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The table that leads from a size to the bin of its class. */
#include <linux/build_bug.h>

#include "size_class.h"

static_assert(CLASS_SIZE(NR_CLASSES - 1) == MAX_CLASS_SIZE);

#define FIRST_INDEX(class) \
	((class) ? CLASS_SIZE((class) - 1) / MIN_ALIGN + 1 : 0)

/* clang-format off */
#define SIZES_OF(class) \
	[FIRST_INDEX(class) ... CLASS_SIZE(class) / MIN_ALIGN] = (class) * BIN_SIZE

#define EIGHT_CLASSES(first) \
	SIZES_OF(first), SIZES_OF((first) + 1), SIZES_OF((first) + 2), SIZES_OF((first) + 3), \
	SIZES_OF((first) + 4), SIZES_OF((first) + 5), SIZES_OF((first) + 6), SIZES_OF((first) + 7)

const u16 ashlar_class_table[MAX_CLASS_SIZE / MIN_ALIGN + 1] = {
	EIGHT_CLASSES(0), EIGHT_CLASSES(8), EIGHT_CLASSES(16),
	EIGHT_CLASSES(24), EIGHT_CLASSES(32), EIGHT_CLASSES(40),
	EIGHT_CLASSES(48), EIGHT_CLASSES(56), EIGHT_CLASSES(64),
};

/* clang-format on */

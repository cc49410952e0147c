/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The size classes. They go in steps of 16 bytes up to 256, and then eight to
 * each doubling, so rounding wastes at most a ninth. Every step is a power of
 * two, so a size that is a multiple of an alignment is in a class that is one
 * too.
 */
#ifndef ASHLAR_CORE_SIZE_CLASS_H
#define ASHLAR_CORE_SIZE_CLASS_H

#include <linux/kernel.h>

#include <core/base/tuning.h>

#define MIN_ALIGN 16
#define NR_CLASSES 72

#define CLASS_SIZE(class)                          \
	((class) < 8 ? ((class) + 1) * MIN_ALIGN : \
		       (9 + (class) % 8) * (8 << (class) / 8))

/*
 * The fast paths name a class by its bin's offset, so that they need not
 * multiply.
 */
#define BIN_SIZE 48

extern const u16 ashlar_class_table[MAX_CLASS_SIZE / MIN_ALIGN + 1];

/*
 * Returns the offset of the bin for @size. The table costs one load, where
 * arithmetic would need a branch that predicts badly.
 */
static __always_inline unsigned int size_bin_offset(size_t size)
{
	return ashlar_class_table[DIV_ROUND_UP(size, MIN_ALIGN)];
}

static inline unsigned int size_class(size_t size)
{
	return size_bin_offset(size) / BIN_SIZE;
}

#endif /* ASHLAR_CORE_SIZE_CLASS_H */

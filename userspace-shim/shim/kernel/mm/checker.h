/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Tells ASan and Valgrind which bytes may be touched, as KASAN is told. */
#ifndef ASHLAR_KERNEL_MM_CHECKER_H
#define ASHLAR_KERNEL_MM_CHECKER_H

#include <linux/compiler.h>
#include <linux/types.h>

#if defined(CONFIG_KASAN) || defined(CONFIG_ASHLAR_DEBUG)

void checker_allow(const void *start, size_t size);
void checker_forbid(const void *start, size_t size);

/*
 * These two note that a segment comes or goes, so that a debug build knows
 * foreign pointers.
 */
void checker_add_segment(const void *segment);
void checker_remove_segment(const void *segment, size_t size);

#else

#define checker_allow(start, size) ((void)0)
#define checker_forbid(start, size) ((void)0)
#define checker_add_segment(segment) ((void)0)
#define checker_remove_segment(segment, size) ((void)0)

#endif

#endif /* ASHLAR_KERNEL_MM_CHECKER_H */

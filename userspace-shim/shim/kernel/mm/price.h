/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Decides whether huge pages are worth their time, here and for gcc's garbage
 * collector.
 */
#ifndef ASHLAR_KERNEL_MM_PRICE_H
#define ASHLAR_KERNEL_MM_PRICE_H

#include <stdbool.h>
#include <stddef.h>

#include "../../include/tuning.h"

enum hugepage_mode {
	HUGEPAGES_AUTO,
	HUGEPAGES_ALWAYS,
	HUGEPAGES_NEVER
};

/*
 * Parses a value of ASHLAR_HUGEPAGES. Returns false, and leaves *@mode, if it
 * is no mode.
 */
bool hugepage_parse_mode(const char *text, enum hugepage_mode *mode);

/*
 * Prices advised pageblocks as they are first needed, by writing a zero to @own,
 * which is in the first of them. Returns the bytes from @start on that stay huge,
 * and withdraws the advice for the rest. The first is resident afterwards either
 * way. Hold no lock.
 */
size_t hugepages_price(void *start, size_t size, void *own);

#endif /* ASHLAR_KERNEL_MM_PRICE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Decides which memory gets huge pages. Call these functions with no lock held. */
#ifndef ASHLAR_KERNEL_MM_HUGEPAGE_H
#define ASHLAR_KERNEL_MM_HUGEPAGE_H

#include "price.h"

/*
 * Forbids huge pages in a range if ASHLAR_HUGEPAGES is "never", and returns
 * whether it is.
 */
bool hugepages_forbid_if_asked(void *start, size_t size);

/*
 * Gives a new mapping its advice, and returns whether that is for huge pages.
 * The caller says whether they are @wanted.
 */
bool hugepages_advise(void *start, size_t size, bool wanted);

/*
 * Prices new pageblocks as hugepages_price() does, unless ASHLAR_HUGEPAGES is
 * "always".
 */
size_t hugepages_open(void *start, size_t size, void *own);

/*
 * Books huge pages for @size bytes that the program may never touch, if their
 * share of the process's peak allows. This may be called under a lock.
 */
bool hugepages_risk(size_t size);

/*
 * Books huge pages as hugepages_risk() does, but first asks the kernel for the
 * process's peak, unless its @heap is small.
 */
bool hugepages_risk_more(size_t size, size_t heap);

/* Adds to what is booked, once it is known how many of the pages were clean. */
void hugepages_correct_risk(long bytes);

#endif /* ASHLAR_KERNEL_MM_HUGEPAGE_H */

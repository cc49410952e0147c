/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Which memory gets huge pages. Hold no lock. */
#ifndef ASHLAR_KERNEL_MM_HUGEPAGE_H
#define ASHLAR_KERNEL_MM_HUGEPAGE_H

#include "price.h"

/* Tells the system if ASHLAR_HUGEPAGES is "never", and returns whether it is. */
bool hugepages_forbid_if_asked(void *start, size_t size);

/*
 * Gives a new mapping its advice, and returns whether that is for huge pages.
 * The caller says whether they are @wanted.
 */
bool hugepages_advise(void *start, size_t size, bool wanted);

/* hugepages_price(), unless ASHLAR_HUGEPAGES is "always". */
size_t hugepages_open(void *start, size_t size, void *own);

/*
 * Whether @size bytes that the program may never touch can have huge pages, and
 * the call that says they got them.
 */
bool hugepages_may_risk(size_t size);
void hugepages_risk(size_t size);

/* Finds out anew how much may be risked, for a @heap of so many bytes. */
void hugepages_update_risk(size_t heap);

#endif /* ASHLAR_KERNEL_MM_HUGEPAGE_H */

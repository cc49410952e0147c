/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* How much memory may be made resident before the program touches it. */
#ifndef ASHLAR_KERNEL_PREFAULT_H
#define ASHLAR_KERNEL_PREFAULT_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Notes a range of whole huge-page blocks that is about to be used. Returns how
 * much of it, from @start on and in whole blocks, may be faulted in early. The
 * request that needs it begins at @own.
 */
size_t prefault_allowance(void *start, size_t size, void *own);

/* The same for all of the range, or else none of it. */
bool prefault_allows_all(void *start, size_t size);

/* Notes a range that is left to be faulted in as it is touched. */
void prefault_observe(void *start, size_t size);

/* @resident bytes of a range are about to go back, and @remaining to stay. */
void prefault_forget(void *start, size_t size, size_t resident,
		     size_t remaining);

/* The bytes that the program has been seen to fill, and still holds. */
size_t prefault_filled(void);

/* An estimate of how much of a range the program has written to. */
size_t prefault_sample(void *start, size_t size);

#endif /* ASHLAR_KERNEL_PREFAULT_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Whether huge pages are worth their price in time. */
#ifndef ASHLAR_KERNEL_HUGEPAGE_H
#define ASHLAR_KERNEL_HUGEPAGE_H

#include <stdbool.h>
#include <stddef.h>

/* On systems whose huge pages are larger, the advice does nothing. */
#define HUGEPAGE_SIZE (2UL << 20)

enum hugepage_mode {
	HUGEPAGES_AUTO,
	HUGEPAGES_ALWAYS,
	HUGEPAGES_NEVER
};

/* ASHLAR_HUGEPAGES. False, with *@mode as it was, if @text is no mode. */
bool hugepage_parse_mode(const char *text, enum hugepage_mode *mode);

/*
 * Decides which of some aligned, unused blocks get huge pages, and advises the
 * system. Returns the bytes that do, from @start on. It may write a zero to
 * @own, which is in the first block. @heap is the size of what they would join.
 */
size_t hugepages_take(void *start, size_t size, void *own, size_t heap);

/* Whether to move a block that is in use onto a huge page, for such a @heap. */
bool hugepages_worth_collapse(size_t heap);

#endif /* ASHLAR_KERNEL_HUGEPAGE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_KERNEL_MM_HUGEPAGE_H
#define ASHLAR_KERNEL_MM_HUGEPAGE_H

#include <linux/types.h>

/* On systems whose huge pages are larger, the advice does nothing. */
#define HUGEPAGE_SIZE (2UL << 20)

enum claim {
	/* One block, which is about to be used. */
	CLAIM_DENSE,
	/* Blocks that may never be touched. */
	CLAIM_SPARSE,
	/* The same, for a caller that can use huge pages only throughout. */
	CLAIM_WHOLE,
};

/*
 * Decides which of some aligned, untouched blocks get huge pages, and advises
 * the system. Returns the bytes that do, from @start on.
 */
size_t hugepages_claim(void *start, size_t size, enum claim kind);

/* Whether the program touches what it is given, going by the latest claim. */
bool hugepages_look_used(void);

/* Moves a block that is in use onto a huge page, if now is a good time. */
bool hugepages_collapse(void *block);

#endif /* ASHLAR_KERNEL_MM_HUGEPAGE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Discards the whole pages inside a range, whatever the system's page size. */
#ifndef ASHLAR_KERNEL_OS_DECOMMIT_H
#define ASHLAR_KERNEL_OS_DECOMMIT_H

#include <stddef.h>

/* Shrinks a range to the whole pages inside it, and returns their length. */
size_t whole_pages(void **start, size_t len);

/* Discards the whole pages of a range. Returns their bytes, or a negative errno. */
long decommit_range(void *start, size_t len);

#endif /* ASHLAR_KERNEL_OS_DECOMMIT_H */

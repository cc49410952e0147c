/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Walking the stack from inside malloc. Nothing here allocates. */
#ifndef ASHLAR_STATS_UNWIND_H
#define ASHLAR_STATS_UNWIND_H

#include <linux/types.h>

/* Returns 0 or a negative errno. */
int unwind_init(void);

/*
 * Fills @frames from the allocator's caller on, as the statistics file has them, and
 * returns how many there are. @max is at least 2.
 */
unsigned int unwind(u64 *frames, unsigned int max);

#endif /* ASHLAR_STATS_UNWIND_H */

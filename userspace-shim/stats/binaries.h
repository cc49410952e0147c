/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing the list of binaries. */
#ifndef ASHLAR_STATS_BINARIES_H
#define ASHLAR_STATS_BINARIES_H

#include <linux/spinlock.h>

#include "../format/stats-format.h"

/* Held to change the list, or to move it. It nests in the table's lock. */
extern spinlock_t binaries_lock;

/* Turns addresses on the caller's own stack into frames, and lists their binaries. */
void binaries_locate(struct stats_binaries *list, u64 *frames,
		     unsigned int depth);

#endif /* ASHLAR_STATS_BINARIES_H */

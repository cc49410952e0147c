/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Writing the list of binaries. */
#ifndef ASHLAR_STATS_BINARIES_H
#define ASHLAR_STATS_BINARIES_H

#include <linux/spinlock.h>

#include "../format/stats-format.h"
#include "loaded.h"

/* Held to use the list, or to move it. It nests in the table's lock. */
extern spinlock_t binaries_lock;
extern struct stats_binaries *binaries_list;

/* Sets the key of @object, and its record unless the list is full. */
void binaries_add(struct loaded *object);

#endif /* ASHLAR_STATS_BINARIES_H */

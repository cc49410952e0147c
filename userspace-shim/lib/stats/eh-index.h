/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The sorted index of an object's unwind tables. */
#ifndef ASHLAR_STATS_EH_INDEX_H
#define ASHLAR_STATS_EH_INDEX_H

#include "loaded.h"

/* The description of the last function that starts at or before @address, or 0. */
uintptr_t eh_index_find(const struct loaded *object, uintptr_t address);

#endif /* ASHLAR_STATS_EH_INDEX_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_CORE_STATS_H
#define ASHLAR_CORE_STATS_H

#include <ashlar/stats.h>

/* Parts of ashlar_for_each_usage(). Neither holds a lock while in @fn. */
void ashlar_arenas_report(ashlar_usage_fn fn, void *context);
void large_report(ashlar_usage_fn fn, void *context);

#endif /* ASHLAR_CORE_STATS_H */

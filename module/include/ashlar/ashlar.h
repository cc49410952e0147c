/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The whole API. */
#ifndef ASHLAR_ASHLAR_H
#define ASHLAR_ASHLAR_H

#include <ashlar/alloc.h>
#include <ashlar/arena.h>
#include <ashlar/cache.h>
#include <ashlar/stats.h>
#include <ashlar/strtab.h>
#include <ashlar/version.h>

#ifndef __KERNEL__
#include <ashlar/counters.h>
#include <ashlar/saved.h>
#endif

#endif /* ASHLAR_ASHLAR_H */

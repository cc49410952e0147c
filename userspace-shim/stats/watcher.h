/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A thread that reads the resident set while the program makes no calls. */
#ifndef ASHLAR_STATS_WATCHER_H
#define ASHLAR_STATS_WATCHER_H

#include "resident.h"

/* The watcher will not outlive the calling thread. */
void watcher_init(void);

/* Starts the thread, which allocates, unless it is there. */
void watcher_start(struct stats_file *file);

/* The set may be about to grow, and fast if the @risk is new. */
void watcher_warn(enum resident_risk risk);

/* For the child of a fork, and for exit or unloading. */
void watcher_forget(void);
void watcher_exit(void);

#endif /* ASHLAR_STATS_WATCHER_H */

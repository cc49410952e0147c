/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Sending notes to "ashlar heap"; see watch-note.h. Nothing here allocates. */
#ifndef ASHLAR_STATS_ANNOUNCE_H
#define ASHLAR_STATS_ANNOUNCE_H

#include "stats-file.h"

/*
 * Tells the watcher how the process stands. @error is why it has no file, or 0.
 * Returns false if there is no watcher within reach. One thread at a time may call.
 */
bool announce_process(const struct stats_name *name, int error, bool exiting);

/* For the child of a fork. */
void announce_forget(void);

#endif /* ASHLAR_STATS_ANNOUNCE_H */

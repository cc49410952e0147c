/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Giving dirty pages back. Each function needs the zone's lock, and drops it for
 * its system calls. They return how many dirty pages there are fewer.
 */
#ifndef ASHLAR_KERNEL_PURGE_H
#define ASHLAR_KERNEL_PURGE_H

#include "runs.h"

/* About @wanted pages of @run. */
size_t purge_run(struct run *run, size_t wanted);

/* Unmaps the end of a segment if @run is that, and is long and nearly clean. */
size_t purge_tail(struct run *run);

/* Everything that is free, mapped or resident. */
size_t purge_all(void);

/* Unmaps what can be, and keeps the rest. False if there was nothing. */
bool purge_address_space(void);

#endif /* ASHLAR_KERNEL_PURGE_H */

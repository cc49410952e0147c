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

/* Unmaps a long, nearly clean run that ends a segment, or any under a limit. */
size_t purge_mapping(struct run *run);

/* Everything that is free, mapped or resident. */
size_t purge_all(void);

/* Unmaps the free ends of segments. False if there were none. */
bool purge_tails(void);

/* The same with holes too, for when a mapping has been refused. */
bool purge_address_space(void);

#endif /* ASHLAR_KERNEL_PURGE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Blocks for a signal handler that has interrupted a slow path and must take no
 * lock: one that calls exit(), whose destructors then allocate. They are zeroed
 * and never reused, and the fast paths leave them to the slow ones.
 */
#ifndef ASHLAR_HOME_EMERGENCY_H
#define ASHLAR_HOME_EMERGENCY_H

#include <stddef.h>

void *ashlar_emergency_alloc(size_t size, size_t align);

/* Returns the size of an emergency block, or 0 for any other pointer. */
size_t ashlar_emergency_size(const void *p);

#endif /* ASHLAR_HOME_EMERGENCY_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A set of addresses. It allocates nothing, and is for one thread. */
#ifndef ASHLAR_TOOLS_GCC_RANGES_H
#define ASHLAR_TOOLS_GCC_RANGES_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

struct ranges {
	struct range *list;
	size_t count;
	size_t bytes;
};

/* Once there are too many ranges, what is added is never removed again. */
void ranges_add(struct ranges *set, uintptr_t start, size_t size);
void ranges_remove(struct ranges *set, uintptr_t start, size_t size);

#pragma GCC visibility pop

#endif /* ASHLAR_TOOLS_GCC_RANGES_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The program or library that an address lies in. Nothing here allocates. */
#ifndef ASHLAR_STATS_LOADED_H
#define ASHLAR_STATS_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct loaded {
	uintptr_t start, size; /* of a range of it around the address */
	uintptr_t bias; /* what the loader has added to its addresses */
	const Elf64_Phdr *segments;
	size_t nr_segments;
	const char *name; /* the loader's, which may be relative or empty */
};

/* @object is good while code at @address cannot be unloaded. */
bool ashlar_loaded_find(uintptr_t address, struct loaded *object);

#endif /* ASHLAR_STATS_LOADED_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The program or library that an address lies in. Nothing here allocates or locks. */
#ifndef ASHLAR_STATS_LOADED_H
#define ASHLAR_STATS_LOADED_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* Addresses are integers where their memory must be read with loaded_read(). */
struct loaded {
	uintptr_t start, size;
	uintptr_t bias; /* what the loader has added to its addresses */
	uintptr_t segments, name; /* the name may be relative, or 0 */
	uintptr_t frame_header; /* its .eh_frame_hdr, or 0 */
	unsigned int nr_segments;
	bool pinned; /* it can never be unloaded */
	bool is_program;
	/* For binaries.c: a hash of what it is, or 0 at first; and its record. */
	uint64_t key, record;
};

/* Returns 0 or a negative errno. */
int loaded_init(void);

/* The result is @scratch unless the object is pinned, and NULL if there is none. */
struct loaded *loaded_find(uintptr_t address, struct loaded *scratch);

/* Returns how many bytes it could read. Another thread may be unloading @object. */
size_t loaded_read(const struct loaded *object, void *to, uintptr_t from,
		   size_t size);

bool loaded_segment(const struct loaded *object, unsigned int index,
		    Elf64_Phdr *segment);

#endif /* ASHLAR_STATS_LOADED_H */

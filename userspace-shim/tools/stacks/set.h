/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Entries that start with their keys, and never move. Zeroes are an empty set. */
#ifndef ASHLAR_TOOLS_STACKS_SET_H
#define ASHLAR_TOOLS_STACKS_SET_H

#include <stddef.h>
#include <stdint.h>

struct set {
	void **entries; /* in the order in which they were added */
	uint32_t count;
	uint32_t *slots; /* 1 + an index, or 0 */
	size_t nr_slots;
};

/* The entry with this key. A new one has @size bytes, with zeroes after the key. */
void *set_find(struct set *set, const void *key, size_t key_size, size_t size);
const char *set_string(struct set *set, const char *text);
uint32_t set_index(const void *entry);
void set_free(struct set *set);

#endif /* ASHLAR_TOOLS_STACKS_SET_H */

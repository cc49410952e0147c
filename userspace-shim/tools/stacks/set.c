// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/text.h"
#include "set.h"

/* It precedes each entry. */
struct header {
	uint32_t hash, index;
	size_t key_size;
};

static struct header *header_of(const void *entry)
{
	return (struct header *)entry - 1;
}

static uint32_t hash_key(const char *key, size_t size)
{
	uint64_t hash = size;

	for (size_t at = 0; at < size; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, key + at, MIN(sizeof(word), size - at));
		hash = (hash ^ hash >> 32 ^ word) * 0x9e3779b97f4a7c15;
	}
	return hash >> 32;
}

static uint32_t *find_slot(const struct set *set, uint32_t hash,
			   const void *key, size_t key_size)
{
	for (size_t i = hash;; i++) {
		uint32_t *slot = &set->slots[i & (set->nr_slots - 1)];
		const void *entry = *slot ? set->entries[*slot - 1] : NULL;

		if (!entry || (header_of(entry)->hash == hash &&
			       header_of(entry)->key_size == key_size &&
			       !memcmp(entry, key, key_size)))
			return slot;
	}
}

static void grow(struct set *set)
{
	set->nr_slots = 2 * set->nr_slots ?: 16;
	free(set->slots);
	set->slots = zeroed_array(set->nr_slots, sizeof(*set->slots));
	set->entries = resize_array(set->entries, set->nr_slots / 2,
				    sizeof(*set->entries));
	for (uint32_t i = 0; i < set->count; i++) {
		const struct header *header = header_of(set->entries[i]);

		*find_slot(set, header->hash, header + 1, header->key_size) =
			i + 1;
	}
}

void *set_find(struct set *set, const void *key, size_t key_size, size_t size)
{
	uint32_t hash = hash_key(key, key_size), *slot;
	struct header *header;

	if (set->count == set->nr_slots / 2)
		grow(set);
	slot = find_slot(set, hash, key, key_size);
	if (!*slot) {
		header = zeroed_array(1, sizeof(*header) + size);
		*header = (struct header){ hash, set->count, key_size };
		set->entries[set->count] = memcpy(header + 1, key, key_size);
		*slot = ++set->count;
	}
	return set->entries[*slot - 1];
}

const char *set_string(struct set *set, const char *text)
{
	return set_find(set, text, strlen(text), strlen(text) + 1);
}

uint32_t set_index(const void *entry)
{
	return header_of(entry)->index;
}

void set_free(struct set *set)
{
	while (set->count)
		free(header_of(set->entries[--set->count]));
	free(set->entries);
	free(set->slots);
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The counter file, as Documentation/reference/file-formats.rst describes it: this header,
 * then all the values, then all the names.
 */
#ifndef ASHLAR_FORMAT_COUNTER_FORMAT_H
#define ASHLAR_FORMAT_COUNTER_FORMAT_H

#include <ashlar/counters.h>

#define COUNTER_MAGIC "ASHLARCT"
#define COUNTER_VERSION 1
#define COUNTER_NAME_SIZE (ASHLAR_COUNTER_NAME_MAX + 1)

struct counter_header {
	char magic[8];
	uint32_t version;
	uint32_t capacity; /* 0 until the file has all its space */
	uint32_t count;
	uint32_t reserved[11];
};

static inline size_t counter_file_size(uint32_t capacity)
{
	return sizeof(struct counter_header) +
	       capacity * (sizeof(uint64_t) + COUNTER_NAME_SIZE);
}

static inline uint64_t *counter_value(const void *file, uint32_t index)
{
	return (uint64_t *)((struct counter_header *)file + 1) + index;
}

static inline char *counter_name(const void *file, uint32_t capacity,
				 uint32_t index)
{
	return (char *)counter_value(file, capacity) +
	       (size_t)index * COUNTER_NAME_SIZE;
}

/* Pairs with the release in add_counter(): these names are complete. */
static inline uint32_t counter_count(const void *file, uint32_t capacity)
{
	const struct counter_header *header = file;
	uint32_t count = __atomic_load_n(&header->count, __ATOMIC_ACQUIRE);

	return count < capacity ? count : capacity;
}

/*
 * Checks the magic and the version with which each of Ashlar's files starts,
 * and that @size is at least @header_size. Returns 0 or a negative errno of
 * ashlar_counters_open().
 */
int ashlar_file_check(const void *file, size_t size, const char *magic,
		      uint32_t version, size_t header_size);

/*
 * @file is aligned to 8 and may hold anything. Returns its capacity, 0 if its
 * creation has not finished, or a negative errno of ashlar_counters_open().
 */
int ashlar_counter_file_check(const void *file, size_t size);

#endif /* ASHLAR_FORMAT_COUNTER_FORMAT_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Telling a sound counter file from anything else. */
#include <errno.h>
#include <string.h>

#include "counter-format.h"

#define MAGIC_SIZE 8

_Static_assert(sizeof(struct counter_header) == 64, "a released format");

int ashlar_file_check(const void *file, size_t size, const char *magic,
		      uint32_t version, size_t header_size)
{
	uint32_t found;

	if (size && memcmp(file, magic, size < MAGIC_SIZE ? size : MAGIC_SIZE))
		return -EMEDIUMTYPE;
	if (size < MAGIC_SIZE + sizeof(found))
		return -ENODATA;
	memcpy(&found, (const char *)file + MAGIC_SIZE, sizeof(found));
	if (found > version)
		return -EPROTONOSUPPORT;
	if (!found)
		return -EBADMSG;
	return size < header_size ? -ENODATA : 0;
}

int ashlar_counter_file_check(const void *file, size_t size)
{
	const struct counter_header *header = file;
	uint32_t capacity, count;
	int error;

	error = ashlar_file_check(file, size, COUNTER_MAGIC, COUNTER_VERSION,
				  sizeof(*header));
	if (error)
		return error;
	/* In this order, the count is never ahead of a file being created. */
	count = counter_count(file, UINT32_MAX);
	capacity = header->capacity;
	if (capacity > ASHLAR_COUNTERS_MAX || count > capacity)
		return -EBADMSG;
	if (size < counter_file_size(capacity))
		return -ENODATA;
	for (uint32_t i = 0; i < count; i++) {
		const char *name = counter_name(file, capacity, i);

		if (!name[0] || name[ASHLAR_COUNTER_NAME_MAX])
			return -EBADMSG;
	}
	return capacity;
}

const char *ashlar_counters_strerror(int error)
{
	switch (error) {
	case EMEDIUMTYPE:
		return "not an Ashlar counter file";
	case ENODATA:
		return "file is cut short";
	case EPROTONOSUPPORT:
		return "file has a newer format version than this Ashlar reads";
	case EBADMSG:
		return "file is damaged";
	default:
		return strerror(error);
	}
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A growing run of bytes. It does without malloc, which may be locked in a
 * fork handler and may be the very code that is being profiled.
 */
#ifndef ASHLAR_PROFILE_BUFFER_H
#define ASHLAR_PROFILE_BUFFER_H

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

struct buffer {
	char *bytes;
	size_t size;
	size_t room;
	bool failed; /* stays set, so callers test it once at the end */
};

/* Appends @len bytes, or as many zeroes if @bytes is NULL. */
static inline void buffer_add(struct buffer *buffer, const void *bytes,
			      size_t len)
{
	size_t size = buffer->size + len;

	if (buffer->failed || !len)
		return;
	if (size > buffer->room) {
		size_t room = size + size / 2 + 4096;
		void *grown;

		if (buffer->room)
			grown = mremap(buffer->bytes, buffer->room, room,
				       MREMAP_MAYMOVE);
		else
			grown = mmap(NULL, room, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (grown == MAP_FAILED) {
			buffer->failed = true;
			return;
		}
		buffer->bytes = grown;
		buffer->room = room;
	}
	if (bytes)
		memcpy(buffer->bytes + buffer->size, bytes, len);
	buffer->size = size;
}

static inline void buffer_free(struct buffer *buffer)
{
	if (buffer->room)
		munmap(buffer->bytes, buffer->room);
	*buffer = (struct buffer){};
}

#endif /* ASHLAR_PROFILE_BUFFER_H */

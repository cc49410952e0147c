// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The least that takes over malloc, for single-threaded tests. BALLAST=N in the
 * environment also makes N MiB resident: a known cost for a race to find.
 */
#include <stdlib.h>
#include <string.h>

#define HEADER 16

static char heap[256 << 20] __attribute__((__aligned__(HEADER)));
static size_t used;

void *malloc(size_t size)
{
	char *block = heap + used + HEADER;

	if (size > sizeof(heap) / 2 || used > sizeof(heap) / 4)
		return NULL;
	used += (size + 2 * HEADER - 1) / HEADER * HEADER;
	memcpy(block - HEADER, &size, sizeof(size));
	return block;
}

void free(void *block)
{
	(void)block;
}

void *calloc(size_t count, size_t size)
{
	return malloc(count * size);
}

void *realloc(void *old, size_t size)
{
	void *block = malloc(size);
	size_t old_size;

	if (!old || !block)
		return block;
	memcpy(&old_size, (char *)old - HEADER, sizeof(old_size));
	return memcpy(block, old, old_size < size ? old_size : size);
}

__attribute__((__constructor__)) static void take_ballast(void)
{
	size_t size = strtoul(getenv("BALLAST") ?: "0", NULL, 10) << 20;

	memset(heap + sizeof(heap) - size, 1, size);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Moving a program's own counters onto a file. */
#include <ashlar/counters.h>

#include "../format/file-map.h"

static int move_by_copy(void *start, size_t len, int fd, off_t offset,
			intptr_t *bias)
{
	size_t lead = offset % getpagesize();
	char *pages = mmap(NULL, lead + len, PROT_READ | PROT_WRITE, MAP_SHARED,
			   fd, offset - lead);

	if (pages == MAP_FAILED)
		return -errno;
	memcpy(pages + lead, start, len);
	*bias = (uintptr_t)(pages + lead) - (uintptr_t)start;
	/* Locked pages refuse to go, which costs memory but no count. */
	ashlar_decommit(start, len);
	return 0;
}

int ashlar_counters_move(void *start, size_t len, int fd, int64_t offset,
			 intptr_t *bias)
{
	uintptr_t address = (uintptr_t)start;
	bool in_place = !((address | len | offset) % getpagesize());
	int flags, error;

	if (bias)
		*bias = 0;
	if (offset < 0 || len > (uint64_t)(INT64_MAX - offset) ||
	    len > UINTPTR_MAX - address)
		return -EINVAL;
	if (!len)
		return 0;
	if ((address - offset) % sizeof(uint64_t) || (!in_place && !bias))
		return -EINVAL;
	/* Finding this out from mmap would be after the file has grown. */
	flags = fcntl(fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) != O_RDWR)
		return -EBADF;

	error = file_reserve(fd, offset, len);
	if (error)
		return error;
	if (in_place)
		return file_back_pages(start, len, fd, offset);
	return move_by_copy(start, len, fd, offset, bias);
}

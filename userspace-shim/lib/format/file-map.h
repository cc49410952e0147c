/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Putting memory on a file. These are inline so that libashlar-profile.a
 * shares them with libashlar and still has no symbol in common with it.
 */
#ifndef ASHLAR_FORMAT_FILE_MAP_H
#define ASHLAR_FORMAT_FILE_MAP_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Passing "ulimit -f" is not an error but a signal, so ask first. */
static inline bool file_may_reach(size_t size)
{
	struct rlimit limit;

	return getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur;
}

/* Gives a range its blocks: on a full disk, a store into a hole is SIGBUS. */
static inline int file_reserve(int fd, off_t offset, size_t len)
{
	int error;

	if (!file_may_reach(offset + len))
		return -EFBIG;
	do {
		error = posix_fallocate(fd, offset, len);
	} while (error == EINTR);
	return -error;
}

static inline int file_write(int fd, const void *bytes, size_t len,
			     off_t offset)
{
	const char *next = bytes;

	while (len) {
		ssize_t done = pwrite(fd, next, len, offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return done ? -errno : -EIO;
		next += done;
		offset += done;
		len -= done;
	}
	return 0;
}

/*
 * Backs whole pages with a file, or with private memory if @fd is -1, and
 * keeps their contents. The new pages are filled elsewhere and take the old
 * ones' place in one step, so no thread meets a hole or stale bytes, and a
 * failure changes nothing in memory.
 */
static inline int file_back_pages(void *start, size_t len, int fd, off_t offset)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	void *pages;
	int error;

	if (!len)
		return 0;
	pages = mmap(NULL, len, PROT_READ | PROT_WRITE, flags, fd, offset);
	if (pages == MAP_FAILED)
		return -errno;
	memcpy(pages, start, len);
	if (mremap(pages, len, len, MREMAP_MAYMOVE | MREMAP_FIXED, start) !=
	    MAP_FAILED)
		return 0;
	error = -errno;
	munmap(pages, len);
	return error;
}

#endif /* ASHLAR_FORMAT_FILE_MAP_H */

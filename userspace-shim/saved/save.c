// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Saving an arena: a new file beside the old one, which then takes its name.
 * The old one is given up only once the new one is on the disk. Where there is
 * none to lose, the caller does not wait for that.
 */
#include <ashlar/saved.h>
#include <limits.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../format/file-map.h"
#include "../kernel/os/os.h"
#include "format.h"

/* Still in the processor's cache when it is written, after the checksum. */
#define PIECE ((size_t)SZ_1M)

/* The disk starts on so much while the next is summed and copied. */
#define WRITE_BACK ((size_t)SZ_8M)

static int write_image(int fd, const void *arena, struct saved_header *header,
		       bool flushing)
{
	struct checksum sum = {};
	size_t at, end;
	int error;

	for (at = sizeof(*header); at < header->size; at = end) {
		end = min_t(size_t, at - at % PIECE + PIECE, header->size);
		checksum_add(&sum, arena + at, end - at);
		error = file_write(fd, arena + at, end - at, at);
		if (error)
			return error;
		if (flushing && !(end % WRITE_BACK))
			sync_file_range(fd, end - WRITE_BACK, WRITE_BACK,
					SYNC_FILE_RANGE_WRITE);
	}
	/* Last, so that what a crash leaves behind does not load. */
	header->data_sum = checksum_end(&sum);
	header->header_sum = saved_header_sum(header);
	return file_write(fd, header, sizeof(*header), 0);
}

/* The new file is never open to more users than the old one. */
static int create_beside(const char *path, char *name, size_t size)
{
	const char *slash = strrchr(path, '/');
	size_t folder = slash ? slash + 1 - path : 0;
	struct stat old;
	bool replaces = !stat(path, &old);
	int fd;

	if (replaces && !S_ISREG(old.st_mode))
		return S_ISDIR(old.st_mode) ? -EISDIR : -EINVAL;
	if (folder >= size ||
	    (size_t)snprintf(name, size, "%.*s.ashlar-%016llx", (int)folder,
			     path, (u64)os_random()) >= size)
		return -ENAMETOOLONG;
	fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  replaces ? old.st_mode & 0777 : 0666);
	if (fd < 0)
		return -errno;
	/* Undoes the umask, where the file system has permissions. */
	if (replaces)
		fchmod(fd, old.st_mode & 0777);
	return fd;
}

static bool exists(const char *path)
{
	struct stat file;

	return !stat(path, &file);
}

int ashlar_arena_save(struct ashlar_arena *arena, const char *path,
		      uint64_t tag, const void *root)
{
	long size = arena && path ? ashlar_arena_extent(arena) : -EINVAL;
	struct saved_header header = {
		.version = SAVED_VERSION,
		.tag = tag,
		.address = (uintptr_t)arena,
		.size = size,
		.root = (uintptr_t)root,
	};
	char name[PATH_MAX];
	int fd, error;

	if (size < 0)
		return size;
	if (root && !ashlar_arena_owns(arena, root))
		return -EINVAL;
	if (!file_may_reach(size))
		return -EFBIG;
	memcpy(header.magic, SAVED_MAGIC, sizeof(header.magic));

	fd = create_beside(path, name, sizeof(name));
	if (fd < 0)
		return fd;
	error = write_image(fd, arena, &header, exists(path));
	/* Another process may have saved it meanwhile. */
	if (!error && exists(path) && fsync(fd))
		error = -errno;
	if (close(fd) && !error)
		error = -errno;
	if (!error && rename(name, path))
		error = -errno;
	if (error)
		unlink(name);
	return error;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Saving an arena: a new file beside the old one, which then takes its name.
 * That happens only once the new one is on the disk, so that no power cut leaves
 * a file under the name whose pages are missing.
 */
#include <ashlar/saved.h>
#include <limits.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../format/file-map.h"
#include "../../shim/kernel/os/os.h"
#include "format.h"
#include "permissions.h"

/* Still in the processor's cache when it is written, after the checksum. */
#define PIECE ((size_t)SZ_1M)

/* The disk starts on so much while the next is summed and copied. */
#define WRITE_BACK ((size_t)SZ_8M)

/*
 * Writes the header, and gives the file the time that the header names. A later
 * write cannot restore that time, which is just past a tick of the kernel's clock.
 */
static int write_header(int fd, struct saved_header *header)
{
	struct timespec times[2] = { { .tv_nsec = UTIME_OMIT } };
	struct stat file;
	int error;

	if (fstat(fd, &file))
		return -errno;
	header->modified = saved_time(&file) + 1;
	header->header_sum = saved_header_sum(header);
	error = file_write(fd, header, sizeof(*header), 0);

	/* Without the time, loading merely has to check the whole file. */
	times[1].tv_sec = header->modified / SAVED_TICKS_PER_SECOND;
	times[1].tv_nsec = header->modified % SAVED_TICKS_PER_SECOND;
	futimens(fd, times);
	return error;
}

static int write_image(int fd, const void *arena, struct saved_header *header)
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
		if (!(end % WRITE_BACK))
			sync_file_range(fd, end - WRITE_BACK, WRITE_BACK,
					SYNC_FILE_RANGE_WRITE);
	}
	/* Last, so that what a crash leaves behind does not load. */
	header->data_sum = checksum_end(&sum);
	return write_header(fd, header);
}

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
		  replaces ? 0600 : 0666);
	if (fd < 0)
		return -errno;
	if (replaces)
		inherit_permissions(fd, path, &old);
	return fd;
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
	error = write_image(fd, arena, &header);
	if (!error && fsync(fd))
		error = -errno;
	if (close(fd) && !error)
		error = -errno;
	if (!error && rename(name, path))
		error = -errno;
	if (error)
		unlink(name);
	return error;
}

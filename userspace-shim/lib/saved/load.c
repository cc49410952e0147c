// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Loading a saved arena: one private mapping of the file. */
#include <ashlar/saved.h>
#include <core/arena/host.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/align.h>
#include <linux/minmax.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../shim/kernel/mm/address_space.h"
#include "../../shim/kernel/os/os.h"
#include "format.h"

/* Sets *@verify unless the file is just as a save left it on the disk. */
static int read_header(int fd, u64 tag, struct saved_header *header,
		       bool *verify)
{
	struct stat file;
	ssize_t got;

	if (fstat(fd, &file))
		return -errno;
	if (!S_ISREG(file.st_mode))
		return S_ISDIR(file.st_mode) ? -EISDIR : -ENOEXEC;
	got = pread(fd, header, sizeof(*header), 0);
	if (got < 0)
		return -errno;

	if (memcmp(header->magic, SAVED_MAGIC,
		   min_t(size_t, got, sizeof(header->magic))))
		return -ENOEXEC;
	if ((size_t)got >= offsetof(struct saved_header, tag) &&
	    header->version != SAVED_VERSION)
		return -ENOEXEC;
	if (got != sizeof(*header) ||
	    header->header_sum != saved_header_sum(header) ||
	    header->size != (u64)file.st_size)
		return -EBADMSG;
	if (!header->modified || header->modified != saved_time(&file))
		*verify = true;
	return header->tag == tag ? 0 : -ESTALE;
}

static int map_image(int fd, const struct saved_header *header, bool verify)
{
	size_t size = ALIGN(header->size, os_page_size());
	long mapped = os_map_file((void *)header->address, size, fd);
	void *start = (void *)mapped;
	int error = 0;

	if (mapped < 0)
		return mapped;
	if ((u64)mapped != header->address)
		error = -EADDRINUSE;
	else if (verify && header->data_sum !=
				   checksum_of(start + sizeof(*header),
					       header->size - sizeof(*header)))
		error = -EBADMSG;

	if (error)
		os_unmap(start, size);
	else
		space_count(size);
	return error;
}

struct ashlar_arena *ashlar_arena_load(const char *path, uint64_t tag,
				       unsigned int flags, void **root)
{
	bool verify = flags & ASHLAR_LOAD_VERIFY;
	struct saved_header header;
	struct ashlar_arena *arena;
	const char *slash;
	int fd, error;

	if (!path || (flags & ~ASHLAR_LOAD_VERIFY))
		return ashlar_home_fail(EINVAL);
	/* Without waiting for a writer, should it be a FIFO. */
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return NULL;
	error = read_header(fd, tag, &header, &verify) ?:
			map_image(fd, &header, verify);
	close(fd);
	if (error)
		return ashlar_home_fail(-error);

	slash = strrchr(path, '/');
	arena = ashlar_arena_adopt((void *)header.address, header.size,
				   slash ? slash + 1 : path);
	if (!arena)
		ashlar_home_resize_range((void *)header.address, header.size,
					 0);
	else if (root)
		*root = (void *)header.root;
	return arena;
}

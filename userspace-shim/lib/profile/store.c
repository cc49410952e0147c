// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Naming, locking and rewriting profile files. See store.h. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "../format/file-map.h"
#include "../format/file-open.h"
#include "store.h"

/* Past any real offset, which is where the pins are. */
#define EDIT_LOCK ((off_t)1 << 62)
#define TENANT_LOCK(pid) (EDIT_LOCK + (pid))

#define OWNER_ACCESS 0600

/* Each module has a spare. Hundreds of them must leave the program its own. */
#define SPARE_SHARE 4

static struct kept_file spare;

static int set_lock(const struct store *store, short type, off_t byte)
{
	struct flock lock = { .l_type = type, .l_start = byte, .l_len = 1 };

	while (fcntl(store->fd, store->spare ? F_SETLKW : F_OFD_SETLKW, &lock))
		if (errno != EINTR)
			return -errno;
	return 0;
}

static bool is_locked(const struct store *store, off_t start, off_t len)
{
	struct flock lock = {
		.l_type = F_WRLCK,
		.l_start = start,
		.l_len = len,
	};

	return fcntl(store->fd, F_OFD_GETLK, &lock) || lock.l_type != F_UNLCK;
}

int ashlar_store_pin(struct store *store, size_t start)
{
	return set_lock(store, F_RDLCK, start) ?:
		       set_lock(store, F_RDLCK, TENANT_LOCK(getpid()));
}

bool ashlar_store_is_pinned(const struct store *store, size_t start)
{
	return is_locked(store, start, 1);
}

bool ashlar_store_is_idle(const struct store *store)
{
	return !is_locked(store, 0, EDIT_LOCK);
}

bool ashlar_store_is_ours(const struct store *store)
{
	return is_locked(store, TENANT_LOCK(getpid()), 1);
}

static int identify(struct store *store)
{
	struct stat st;

	if (fstat(store->fd, &st))
		return -errno;
	store->device = st.st_dev;
	store->inode = st.st_ino;
	store->end = st.st_size;
	/* Whatever the umask, children and later runs must open a new file. */
	if (!st.st_size && (st.st_mode & OWNER_ACCESS) != OWNER_ACCESS)
		fchmod(store->fd, (st.st_mode & 07777) | OWNER_ACCESS);
	return 0;
}

/* What another program has cut off meanwhile stays zeroes, which readers skip. */
static int read_copy(struct store *store)
{
	ssize_t got = 1;

	for (size_t at = 0; at < store->size && got; at += got) {
		got = pread(store->fd, store->bytes + at, store->size - at, at);
		if (got < 0)
			return -errno;
	}
	return 0;
}

int ashlar_store_load(struct store *store, bool copy)
{
	void *bytes;

	if (!store->end)
		return 0;
	bytes = mmap(NULL, store->end, PROT_READ | PROT_WRITE,
		     copy ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED,
		     copy ? -1 : store->fd, 0);
	if (bytes == MAP_FAILED)
		return -errno;
	store->bytes = bytes;
	store->size = store->end;
	return copy ? read_copy(store) : 0;
}

static int open_regular(const char *path, int flags)
{
	struct stat st;

	/* Even opening a pipe or a device has effects. */
	if (stat(path, &st)) {
		if (!(flags & O_CREAT))
			return -errno;
	} else if (!S_ISREG(st.st_mode)) {
		return S_ISDIR(st.st_mode) ? -EISDIR : -ENODEV;
	}
	return file_open(AT_FDCWD, path, flags | O_RDWR);
}

/* Slot 0 is locked, and a sibling is loaded. */
static int take_file(struct store *store, int fd, bool is_first)
{
	int error;

	if (fd < 0)
		return fd;
	store->fd = fd;
	if (is_first)
		error = set_lock(store, F_WRLCK, EDIT_LOCK) ?: identify(store);
	else
		error = identify(store) ?: ashlar_store_load(store, false);
	if (error)
		ashlar_store_close(store);
	return error;
}

void ashlar_store_open_spare(const char *name)
{
	struct rlimit limit;
	int fd;

	if (file_is_kept(&spare))
		return;
	fd = open_regular(name, 0);
	if (fd < 0)
		return;
	if (getrlimit(RLIMIT_NOFILE, &limit) ||
	    (rlim_t)fd >= limit.rlim_cur / SPARE_SHARE || file_keep(&spare, fd))
		close(fd);
}

void ashlar_store_close_spare(void)
{
	file_release(&spare);
}

static bool spare_is_usable(void)
{
	struct stat st;

	return file_is_kept(&spare) && !fstat(spare.fd, &st) && st.st_nlink;
}

int ashlar_store_lock(struct store *store, const char *name)
{
	int fd = open_regular(name, O_CREAT);

	*store = (struct store){ .spare = fd < 0 && spare_is_usable() };
	return take_file(store, store->spare ? spare.fd : fd, true);
}

/* The suffix stays last, so that "*.profraw" takes in the siblings. */
static int sibling_path(char *path, const char *name, unsigned int slot)
{
	const char *suffix = strrchr(name, '.');

	if (!suffix || strchr(suffix, '/'))
		suffix = name + strlen(name);
	if (snprintf(path, PATH_MAX, "%.*s.ashlar-%u%s", (int)(suffix - name),
		     name, slot, suffix) >= PATH_MAX)
		return -ENAMETOOLONG;
	return 0;
}

int ashlar_store_open_sibling(struct store *store, const char *name,
			      unsigned int slot, int flags)
{
	char path[PATH_MAX];

	*store = (struct store){};
	return sibling_path(path, name, slot) ?:
		       take_file(store, open_regular(path, flags | O_NOFOLLOW),
				 false);
}

void ashlar_store_remove_sibling(const char *name, unsigned int slot)
{
	static const struct buffer nothing;
	char path[PATH_MAX];
	struct store store;

	if (sibling_path(path, name, slot) || !unlink(path))
		return;
	/* The directory is not ours. The counts must go all the same. */
	if (!ashlar_store_open_sibling(&store, name, slot, 0)) {
		ashlar_store_commit(&store, 0, &nothing);
		ashlar_store_close(&store);
	}
}

void ashlar_store_close(struct store *store)
{
	/* Closing is not enough: a mapping or a child may keep it open. */
	set_lock(store, F_UNLCK, EDIT_LOCK);
	if (store->size)
		munmap(store->bytes, store->size);
	if (!store->spare)
		close(store->fd);
}

bool ashlar_store_is_sound(const struct store *store, uint64_t version)
{
	struct raw_part part = {};
	int more;

	do {
		more = ashlar_raw_next(store->bytes, store->size, &part);
	} while (more > 0 &&
		 raw_format(part.header.version) == raw_format(version));
	return !more && !(store->size % 8);
}

static int set_end(struct store *store, size_t end)
{
	if (ftruncate(store->fd, end))
		return -errno;
	store->end = end;
	return 0;
}

static uint64_t version_of(const struct buffer *parts)
{
	return ((const struct raw_header *)parts->bytes)->version;
}

static size_t header_size(const struct buffer *parts)
{
	return ashlar_raw_header_size(version_of(parts));
}

/* Hides the range from readers, in one small write. */
static int cover(struct store *store, size_t start, size_t end,
		 const struct buffer *parts)
{
	struct raw_header header = {
		.magic = RAW_MAGIC,
		.version = version_of(parts),
		.pad_before_counters = end - start - header_size(parts),
		.last_value_kind = RAW_VALUE_KINDS - 1,
	};
	char bytes[sizeof(header)];

	return file_write(store->fd, bytes,
			  ashlar_raw_write_header(bytes, &header), start);
}

/* Adds covered space up to @end. Readers skip zeroes, but not at offset 0. */
static int extend(struct store *store, size_t end, const struct buffer *parts)
{
	size_t start = store->end, header = header_size(parts);

	return file_reserve(store->fd, start, header)		   ?:
		       cover(store, start, start + header, parts)  ?:
		       file_reserve(store->fd, start, end - start) ?:
		       cover(store, start, end, parts);
}

static int write_body(struct store *store, size_t at,
		      const struct buffer *parts)
{
	size_t header = header_size(parts);

	return file_write(store->fd, parts->bytes + header,
			  parts->size - header, at + header);
}

static int write_header(struct store *store, size_t at,
			const struct buffer *parts)
{
	return file_write(store->fd, parts->bytes, header_size(parts), at);
}

static int append(struct store *store, const struct buffer *parts)
{
	size_t at = store->end;
	int error;

	error = extend(store, at + parts->size, parts) ?:
			write_body(store, at, parts)   ?:
			write_header(store, at, parts);
	if (error)
		set_end(store, at);
	else
		store->end = at + parts->size;
	return error;
}

/* Writes a second copy far enough out that it can be packed in one go. */
static int stage(struct store *store, size_t from, const struct buffer *parts)
{
	size_t old_end = store->end;
	size_t packed_end = from + parts->size;
	size_t at = (old_end > packed_end ? old_end : packed_end) +
		    header_size(parts);
	int error;

	error = extend(store, at + parts->size, parts)			     ?:
			file_write(store->fd, parts->bytes, parts->size, at) ?:
			cover(store, from, at, parts);
	if (error)
		set_end(store, old_end);
	else
		store->end = at + parts->size;
	return error;
}

/* The stock runtime's way: it needs no spare room, but a kill can tear it. */
static int overwrite(struct store *store, size_t from,
		     const struct buffer *parts)
{
	int error = file_reserve(store->fd, from, parts->size);

	if (error) {
		set_end(store, store->end);
		return error;
	}
	return file_write(store->fd, parts->bytes, parts->size, from) ?:
		       set_end(store, from + parts->size);
}

int ashlar_store_commit(struct store *store, size_t from,
			const struct buffer *parts)
{
	if (parts->failed)
		return -ENOMEM;
	if (!parts->size)
		return set_end(store, from);
	if (from == store->end)
		return append(store, parts);
	return stage(store, from, parts) ? overwrite(store, from, parts) : 0;
}

void ashlar_store_pack(struct store *store, size_t from,
		       const struct buffer *parts)
{
	size_t end = from + parts->size;

	/* A failure at any step leaves a file that is merely larger. */
	if (end != store->end && !write_body(store, from, parts) &&
	    !cover(store, end, store->end, parts) &&
	    !write_header(store, from, parts))
		set_end(store, end);
}

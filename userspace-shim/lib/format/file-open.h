/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Descriptors inside somebody else's program, which may have started with
 * stdout closed, and may close or reuse any number later. Inline for the same
 * reason as file-map.h.
 */
#ifndef ASHLAR_FORMAT_FILE_OPEN_H
#define ASHLAR_FORMAT_FILE_OPEN_H

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Occupies those of descriptors 0 to 2 that are closed, and returns them as a
 * mask. Reads and writes still fail with EBADF, and exec closes them again.
 */
static inline unsigned int file_occupy_stdio(void)
{
	unsigned int occupied = 0;
	int fd;

	while ((fd = open("/", O_PATH | O_CLOEXEC)) >= 0 && fd <= STDERR_FILENO)
		occupied |= 1U << fd;
	if (fd >= 0)
		close(fd);
	return occupied;
}

/* Takes the result of a call such as open(). Returns it or a negative errno. */
static inline int file_above_stdio(int fd)
{
	int moved;

	if (fd < 0)
		return -errno;
	if (fd > STDERR_FILENO)
		return fd;
	moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (moved < 0)
		moved = -EMFILE;
	close(fd);
	return moved;
}

/*
 * Returns a close-on-exec descriptor above 2, or a negative errno. Moving it
 * afterwards is not enough: another thread may print in between.
 */
static inline int file_open(int directory, const char *path, int flags)
{
	unsigned int occupied = file_occupy_stdio();
	int fd = file_above_stdio(
		openat(directory, path, flags | O_CLOEXEC | O_NOCTTY, 0666));

	for (int standard = 0; standard <= STDERR_FILENO; standard++)
		if (occupied & 1U << standard)
			close(standard);
	return fd;
}

/* A regular file that stays open while the program runs. Zeroes mean none. */
struct kept_file {
	int fd;
	dev_t device;
	ino_t inode;
};

/*
 * O_NONBLOCK does nothing to a regular file. It tells our descriptor from one
 * that the program has opened on the same file.
 */
static inline int file_keep(struct kept_file *kept, int fd)
{
	struct stat st;

	if (fstat(fd, &st) || fcntl(fd, F_SETFL, O_NONBLOCK))
		return -errno;
	*kept = (struct kept_file){ fd, st.st_dev, st.st_ino };
	return 0;
}

static inline bool file_is_same(const struct kept_file *kept,
				const struct stat *st)
{
	return st->st_dev == kept->device && st->st_ino == kept->inode;
}

/* Whether the number still stands for what file_keep() was given. */
static inline bool file_is_kept(const struct kept_file *kept)
{
	struct stat st;

	return kept->fd && !fstat(kept->fd, &st) && file_is_same(kept, &st) &&
	       fcntl(kept->fd, F_GETFL) & O_NONBLOCK;
}

static inline int file_release(struct kept_file *kept)
{
	int error = file_is_kept(kept) && close(kept->fd) ? -errno : 0;

	kept->fd = 0;
	return error;
}

#endif /* ASHLAR_FORMAT_FILE_OPEN_H */

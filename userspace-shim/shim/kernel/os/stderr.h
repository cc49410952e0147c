/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Tells the stderr that a program started with from whatever has descriptor 2
 * later, which in a daemon may be a data file. This is inline because
 * libashlar-profile.a shares it, and has no symbol in common with libashlar.
 */
#ifndef ASHLAR_KERNEL_OS_STDERR_H
#define ASHLAR_KERNEL_OS_STDERR_H

#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

#include "syscall.h"

struct first_stderr {
	bool known;
	bool open;
	dev_t device;
	ino_t inode;
};

static inline struct first_stderr stderr_identify(void)
{
	struct stat file = { 0 };
	bool open =
		!raw_syscall(SYS_fstat, STDERR_FILENO, (long)&file, 0, 0, 0, 0);

	return (struct first_stderr){ true, open, file.st_dev, file.st_ino };
}

/* Until @first is known the program is still starting, and this is true. */
static inline bool stderr_is_unchanged(const struct first_stderr *first)
{
	struct first_stderr now;

	if (!first->known)
		return true;
	now = stderr_identify();
	return now.open == first->open && now.device == first->device &&
	       now.inode == first->inode;
}

#endif /* ASHLAR_KERNEL_OS_STDERR_H */

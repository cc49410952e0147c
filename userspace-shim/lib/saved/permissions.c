// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A file that replaces another takes over its permissions. */
#include <errno.h>
#include <stdbool.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "permissions.h"

#define ACCESS_LIST "system.posix_acl_access"

/* This holds 500 entries, which is as many as ext4 stores. */
#define ACCESS_LIST_SIZE 4096

static bool lacks_access_list(void)
{
	return errno == ENODATA || errno == ENOTSUP;
}

static bool copy_access_list(int fd, const char *path)
{
	char list[ACCESS_LIST_SIZE];
	ssize_t size = getxattr(path, ACCESS_LIST, list, sizeof(list));

	if (size >= 0)
		return !fsetxattr(fd, ACCESS_LIST, list, size, 0);
	/* The directory may have given the new file a list that the old lacks. */
	return lacks_access_list() &&
	       (!fremovexattr(fd, ACCESS_LIST) || lacks_access_list());
}

void inherit_permissions(int fd, const char *path, const struct stat *old)
{
	mode_t mode = old->st_mode & 0777;
	bool same_group = !fchown(fd, -1, old->st_gid);

	/* Group and others are now other users, who get only what both had. */
	if (!same_group || !copy_access_list(fd, path)) {
		mode_t both = (mode >> 3) & mode & 0007;

		mode = (mode & 0700) | both << 3 | both;
	}
	fchmod(fd, mode);
	/* Only root can give a file away, and anyone else keeps it. */
	(void)!fchown(fd, old->st_uid, -1);
}

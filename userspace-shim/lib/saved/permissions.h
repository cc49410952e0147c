/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A file that replaces another takes over its permissions. */
#ifndef ASHLAR_SAVED_PERMISSIONS_H
#define ASHLAR_SAVED_PERMISSIONS_H

#include <sys/stat.h>

/*
 * Gives the file @fd, which only its owner can open, the owner, group, mode and
 * access control list of @path, whose status is @old. Where it cannot have them,
 * it is open to fewer users, never to more.
 */
void inherit_permissions(int fd, const char *path, const struct stat *old);

#endif /* ASHLAR_SAVED_PERMISSIONS_H */

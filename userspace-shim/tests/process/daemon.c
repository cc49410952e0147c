// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: daemon [FILE]
 * Opens FILE as descriptor 2, as happens to a daemon that has closed its standard
 * streams. Then it asks twice for a GiB. If $MOVE names a directory, it puts a
 * file in its place, and forks a child that allocates.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const char *directory = getenv("MOVE");

	if (argc > 1) {
		close(STDERR_FILENO);
		if (open(argv[1], O_RDWR | O_CREAT, 0600) != STDERR_FILENO)
			return 1;
	}
	if (directory) {
		if (rename(directory, "moved") || creat(directory, 0600) < 0)
			return 1;
		if (fork())
			return wait(NULL) < 0;
	}
	free(malloc(1UL << 30));
	free(malloc(1UL << 30));
	return 0;
}

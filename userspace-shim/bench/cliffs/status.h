/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Reads and prints figures without using the heap that they describe. */
#ifndef CLIFFS_STATUS_H
#define CLIFFS_STATUS_H

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline long read_kib(const char *path, const char *field)
{
	char text[8192] = "", *found = NULL;
	int fd = open(path, O_RDONLY);

	if (read(fd, text, sizeof(text) - 1) > 0)
		found = strstr(text, field);
	if (!found)
		errx(2, "no %s in %s", field, path);
	close(fd);
	return atol(found + strlen(field));
}

static inline long status_kib(const char *field)
{
	return read_kib("/proc/self/status", field);
}

/* Memory that the program has freed, and the kernel may take back. */
static inline long lazy_kib(void)
{
	return read_kib("/proc/self/smaps_rollup", "LazyFree:");
}

static inline void print_kib(int fd, const char *name, long kib)
{
	char line[64];

	if (write(fd, line, sprintf(line, "%s: %ld KiB\n", name, kib)) < 0)
		_exit(2);
}

#endif

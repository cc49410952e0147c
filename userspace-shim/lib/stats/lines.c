// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reading files of /proc from inside malloc, where stdio cannot be used. */
#include <pthread.h>
#include <string.h>

#include "../format/file-open.h"
#include "lines.h"

static bool search(int fd, char *buffer, size_t size,
		   bool (*fn)(char *line, void *context), void *context)
{
	bool too_long = false;
	size_t kept = 0;
	ssize_t got;

	while ((got = read(fd, buffer + kept, size - kept)) > 0) {
		char *line = buffer, *end = buffer + kept + got, *newline;

		while ((newline = memchr(line, '\n', end - line))) {
			*newline = '\0';
			if (!too_long && fn(line, context))
				return true;
			too_long = false;
			line = newline + 1;
		}
		kept = end - line;
		if (kept == size) {
			too_long = true;
			kept = 0;
		}
		memmove(buffer, line, kept);
	}
	return false;
}

bool lines_search(const char *path, char *buffer, size_t size,
		  bool (*fn)(char *line, void *context), void *context)
{
	int saved = errno, state, fd;
	bool found = false;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	fd = file_open(AT_FDCWD, path, O_RDONLY);
	if (fd >= 0) {
		found = search(fd, buffer, size, fn, context);
		close(fd);
	}
	pthread_setcancelstate(state, NULL);
	errno = saved;
	return found;
}

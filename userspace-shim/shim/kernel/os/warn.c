// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The library's messages, each one line on stderr. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os.h"
#include "stderr.h"

static struct first_stderr first_stderr;

void os_remember_stderr(void)
{
	if (!first_stderr.known)
		first_stderr = stderr_identify();
}

static __attribute__((format(printf, 1, 0))) void
write_message(const char *format, va_list args)
{
	char line[512] = "ashlar: ";
	size_t length = strlen(line);
	int saved = errno;

	vsnprintf(line + length, sizeof(line) - length, format, args);
	errno = saved;

	for (; line[length]; length++)
		if ((unsigned char)line[length] < ' ' || line[length] == 0x7f)
			line[length] = '?';
	line[length++] = '\n';
	raw_syscall(SYS_write, STDERR_FILENO, (long)line, length, 0, 0, 0);
}

void os_warn(const char *format, ...)
{
	va_list args;

	if (!stderr_is_unchanged(&first_stderr))
		return;
	va_start(args, format);
	write_message(format, args);
	va_end(args);
}

void os_warn_bytes(const char *line, size_t length)
{
	if (stderr_is_unchanged(&first_stderr))
		raw_syscall(SYS_write, STDERR_FILENO, (long)line, length, 0, 0,
			    0);
}

void os_abort(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_message(format, args);
	va_end(args);
	abort();
}

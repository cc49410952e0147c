/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the subcommands share: writing text that came from users, and dying. */
#ifndef ASHLAR_TOOLS_COMMON_TEXT_H
#define ASHLAR_TOOLS_COMMON_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PRINTF_LIKE(n) __attribute__((__format__(__printf__, n, (n) + 1)))

/* A quoted JSON string. A byte that is not UTF-8 becomes U+FFFD. */
void text_json(FILE *out, const char *text);

/*
 * The same for names, which must stay distinct: the U+FFFD is followed by the
 * byte in hexadecimal. A real U+FFFD that would read so counts as three bytes.
 */
void text_json_name(FILE *out, const char *name);

/*
 * Text for a terminal: control characters and bytes that are not UTF-8 become
 * \xNN, as does a backslash that would read as such an escape. Returns the
 * number of characters shown, for padding.
 */
size_t text_terminal(FILE *out, const char *text);

/* The same as a new string. */
char *text_visible(const char *text);

/* Such as "1.5 MiB". */
struct bytes_text {
	char text[16];
};

struct bytes_text text_bytes(uint64_t bytes);

/* One line on stderr, "ashlar: ...", written as by text_terminal(). */
PRINTF_LIKE(1) void complain(const char *format, ...);

/* The same, then exit(EXIT_TROUBLE). */
PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);

/* asprintf() that dies when out of memory. */
PRINTF_LIKE(1) char *text_format(const char *format, ...);

/* open_memstream() and its fclose() that do so too. */
FILE *text_stream(char **text, size_t *size);
void text_stream_close(FILE *stream);

/* reallocarray() and calloc() that die when out of memory. */
void *resize_array(void *array, size_t count, size_t size);
void *zeroed_array(size_t count, size_t size);

/* A copy to be freed, which dies so too. */
void *copy_of(const void *bytes, size_t size);

/* As with env(1), a status that few commands use for themselves. */
#define EXIT_TROUBLE 125

#endif

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <err.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

/*
 * Returns the length of the UTF-8 character at @text, or 0 if there is none.
 * mbrtowc() would need a UTF-8 locale, and glibc's goes past U+10FFFF.
 */
static size_t decode(const char *text, unsigned int *code)
{
	static const unsigned int least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	unsigned char lead = *text;
	size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;

	*code = lead;
	if (lead < 0x80)
		return 1;
	if (lead < 0xc0 || lead > 0xf4)
		return 0;
	*code &= 0x7f >> size;
	for (size_t i = 1; i < size; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[size] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return size;
}

/* C0, C1, and the characters that break a line or reorder it. */
static bool is_control(unsigned int code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static bool starts_with_hex_byte(const char *text)
{
	static const char digits[] = "0123456789abcdef";

	return *text && strchr(digits, *text) && text[1] &&
	       strchr(digits, text[1]);
}

static void put_json(FILE *out, const char *text, bool lossless)
{
	fputc('"', out);
	for (size_t size; *text; text += size ?: 1) {
		unsigned int code;

		size = decode(text, &code);
		if (size && lossless && code == 0xfffd &&
		    starts_with_hex_byte(text + size) && text[size] >= '8')
			size = 0;
		if (!size && lossless)
			fprintf(out, "\\ufffd%02x", (unsigned char)*text);
		else if (!size)
			fputs("\\ufffd", out);
		else if (is_control(code))
			fprintf(out, "\\u%04x", code);
		else if (code == '"' || code == '\\')
			fprintf(out, "\\%c", code);
		else
			fwrite(text, 1, size, out);
	}
	fputc('"', out);
}

void text_json(FILE *out, const char *text)
{
	put_json(out, text, false);
}

void text_json_name(FILE *out, const char *name)
{
	put_json(out, name, true);
}

static bool looks_escaped(const char *text)
{
	return text[0] == '\\' && text[1] == 'x' &&
	       starts_with_hex_byte(text + 2);
}

size_t text_terminal(FILE *out, const char *text)
{
	size_t shown = 0;

	while (*text) {
		unsigned int code;
		size_t size = decode(text, &code);

		if (size && !is_control(code) && !looks_escaped(text)) {
			fwrite(text, 1, size, out);
			text += size;
			shown++;
		} else {
			fprintf(out, "\\x%02x", (unsigned char)*text++);
			shown += 4;
		}
	}
	return shown;
}

FILE *text_stream(char **text, size_t *size)
{
	FILE *stream = open_memstream(text, size);

	if (!stream)
		die("out of memory");
	return stream;
}

void text_stream_close(FILE *stream)
{
	if (fclose(stream))
		die("out of memory");
}

char *text_visible(const char *text)
{
	char *visible;
	size_t size;
	FILE *out = text_stream(&visible, &size);

	text_terminal(out, text);
	text_stream_close(out);
	return visible;
}

struct bytes_text text_bytes(uint64_t bytes)
{
	const char *unit = "KMGTPE";
	double amount = bytes / 1024.0;
	struct bytes_text result;

	for (; amount >= 1023.95; unit++)
		amount /= 1024;
	if (bytes < 1024)
		sprintf(result.text, "%u B", (unsigned int)bytes);
	else
		snprintf(result.text, sizeof(result.text), "%.1f %ciB", amount,
			 *unit);
	return result;
}

static char *format_list(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		errx(EXIT_TROUBLE, "out of memory");
	return text;
}

char *text_format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = format_list(format, args);
	va_end(args);
	return text;
}

void *resize_array(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count ?: 1, size);
	if (!array)
		die("out of memory");
	return array;
}

void *zeroed_array(size_t count, size_t size)
{
	void *array = calloc(count ?: 1, size);

	if (!array)
		die("out of memory");
	return array;
}

static void complain_list(const char *format, va_list args)
{
	char *text = format_list(format, args);

	fputs("ashlar: ", stderr);
	text_terminal(stderr, text);
	fputc('\n', stderr);
	free(text);
}

void complain(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain_list(format, args);
	va_end(args);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain_list(format, args);
	va_end(args);
	exit(EXIT_TROUBLE);
}

void *copy_of(const void *bytes, size_t size)
{
	return memcpy(resize_array(NULL, size, 1), bytes, size);
}

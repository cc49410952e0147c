// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Apart, because the freestanding library has no vsnprintf(). */
#include <ashlar/arena.h>
#include <linux/kernel.h>
#include <linux/stdarg.h>
#include <linux/string.h>

/* Text that fits is formatted only once. */
#define SHORT_TEXT 256

char *ashlar_arena_printf(struct ashlar_arena *arena, const char *format, ...)
{
	char buffer[SHORT_TEXT], *text;
	va_list args;
	size_t size;
	int len;

	va_start(args, format);
	len = vsnprintf(buffer, sizeof(buffer), format, args);
	va_end(args);
	if (len < 0)
		return NULL;

	size = (size_t)len + 1;
	text = ashlar_arena_alloc(arena, size, 1);
	if (!text)
		return NULL;
	if (size <= sizeof(buffer))
		return memcpy(text, buffer, size);
	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	return text;
}

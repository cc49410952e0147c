// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The string functions that arenas use, renamed by prelude.h. */
#include <linux/string.h>

struct word {
	u64 value;
} __packed;

int memcmp(const void *left, const void *right, size_t size)
{
	const struct word *a = left, *b = right;
	const u8 *x, *y;

	for (; size >= sizeof(*a) && a->value == b->value; size -= sizeof(*a)) {
		a++;
		b++;
	}
	for (x = (const u8 *)a, y = (const u8 *)b; size; size--, x++, y++) {
		if (*x != *y)
			return *x - *y;
	}
	return 0;
}

void *memcpy(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)to)[i] = ((const u8 *)from)[i];
	return to;
}

void *memset(void *start, int value, size_t size)
{
	struct word *word = start;

	for (; size >= sizeof(*word); size -= sizeof(*word))
		word++->value = (u8)value * 0x0101010101010101ULL;
	while (size)
		((u8 *)word)[--size] = value;
	return start;
}

size_t strlen(const char *text)
{
	size_t len = 0;

	while (text[len])
		len++;
	return len;
}

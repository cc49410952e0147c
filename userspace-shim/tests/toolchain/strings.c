// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Prints a digest of what each string function does, for comparing two libraries.
 * Each string ends where a page does, so that reading too far faults.
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>

#define SPAN 8192

static uint64_t digests[10];

static void note(int function, long result)
{
	digests[function] = digests[function] * 1000003 + result;
}

static void note_bytes(int function, const char *start)
{
	for (int i = 0; i < SPAN; i++)
		note(function, start[i]);
}

static int sign(int value)
{
	return (value > 0) - (value < 0);
}

static long offset(const char *found, const char *start)
{
	return found ? found - start : -1;
}

static char *guarded(void)
{
	char *start = mmap(NULL, 2 * SPAN, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (mprotect(start, SPAN, PROT_READ | PROT_WRITE))
		abort();
	return start;
}

/* The bytes go up to 255, which a function must not take for negative. */
static void try_size(char *one, char *other, size_t size)
{
	char *a = one + SPAN - size, *b = other + SPAN - size;
	int wanted = rand() % 256;

	for (size_t i = 0; i < size; i++)
		a[i] = b[i] = i + 1 < size ? 1 + rand() % 255 : 0;
	if (size > 1 && rand() % 4)
		b[rand() % (size - 1)] = 1 + rand() % 255;
	note(0, !bcmp(a, b, size));
	note(1, offset(memchr(a, wanted, size), a));
	note(2, sign(memcmp(a, b, size)));
	note(3, offset(strchr(a, wanted), a));
	note(4, sign(strcmp(a, b)));
	note(5, strlen(a));
	note(6, sign(strncmp(a, b, rand() % (2 * size))));
	memcpy(b - rand() % 64, a, size);
	note_bytes(7, other);
	memmove(a - rand() % 64, a - rand() % 64, size);
	note_bytes(8, one);
	memset(a - rand() % 64, wanted, size);
	note_bytes(9, one);
}

int main(void)
{
	char *one = guarded(), *other = guarded();

	for (int i = 0; i < 2000; i++)
		try_size(one, other, 1 + rand() % (i % 8 ? 300 : 8000));
	for (int i = 0; i < 10; i++)
		printf("%d: %016jx\n", i, (uintmax_t)digests[i]);
	return 0;
}

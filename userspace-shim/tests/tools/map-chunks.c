// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Maps eight chunks as gcc's garbage collector does, among mappings of other
 * kinds, and checks that each is what mmap() promises.
 */
#include <assert.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef PAGE
#define PAGE 4096
#endif
#define CHUNK (512UL * PAGE)

/* Stands in front of libc's, if it is exported. */
int getpagesize(void)
{
	return PAGE;
}

static void map(size_t size, int flags)
{
	char *area = mmap(NULL, size, PROT_READ | PROT_WRITE,
			  flags | MAP_ANONYMOUS, -1, 0);

	assert(area != MAP_FAILED);
	assert(!area[0] && !memcmp(area, area + 1, size - 1));
	memset(area, 1, size);
}

int main(void)
{
	for (int i = 0; i < 8; i++) {
		map(CHUNK, MAP_PRIVATE);
		map(8192, MAP_PRIVATE);
	}
	map(CHUNK, MAP_SHARED);
	map(CHUNK + 8192, MAP_PRIVATE);
	assert(mmap(NULL, CHUNK, PROT_READ, MAP_PRIVATE, -1, 0) == MAP_FAILED);
	assert(errno == EBADF);
	return 0;
}

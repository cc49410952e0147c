// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: accuracy SEED BURST
 * Ten call sites take turns, each for BURST bytes, until each keeps a tenth of
 * the heap. Sizes are random, and some sites free blocks again.
 * Prints "SITE KEPT ALLOCATED".
 */
#include <stdio.h>
#include <stdlib.h>

#define NR_SITES 10
#define SHARE (64 << 20)

#define SITE(n)                                                       \
	static __attribute__((__noipa__)) void *site_##n(size_t size) \
	{                                                             \
		void *volatile block = malloc(size);                  \
		return block;                                         \
	}

SITE(0);
SITE(1);
SITE(2);
SITE(3);
SITE(4);
SITE(5);
SITE(6);
SITE(7);
SITE(8);
SITE(9);

static struct site {
	void *(*allocate)(size_t size);
	size_t least, most;
	int freed_in_100;
	size_t kept, allocated;
} sites[NR_SITES] = {
	{ site_0, 16, 16 },	     { site_1, 17, 256, 10 },
	{ site_2, 1000, 1000 },	     { site_3, 16, 8192, 10 },
	{ site_4, 32768, 32768 },    { site_5, 100000, 100000 },
	{ site_6, 16, 65536 },	     { site_7, 1 << 20, 1 << 20, 50 },
	{ site_8, 600000, 8 << 20 }, { site_9, 64 << 20, 64 << 20 },
};

static void grow_to(struct site *site, size_t goal)
{
	while (site->kept < goal) {
		size_t size = site->least +
			      lrand48() % (site->most - site->least + 1);
		void *block = site->allocate(size);

		site->allocated += size;
		if (lrand48() % 100 < site->freed_in_100)
			free(block);
		else
			site->kept += size;
	}
}

int main(int argc, char **argv)
{
	size_t bytes = atol(argv[2]);

	srand48(atol(argv[1]));
	for (size_t goal = bytes; goal <= SHARE; goal += bytes)
		for (int i = 0; i < NR_SITES; i++)
			grow_to(&sites[i], goal);
	for (int i = 0; i < NR_SITES; i++)
		printf("site_%d %zu %zu\n", i, sites[i].kept,
		       sites[i].allocated);
	return 0;
}

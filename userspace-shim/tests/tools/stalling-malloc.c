// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The next malloc, after a stall for sizes that end in certain digits. One stall
 * uses a set amount of CPU time, whatever the machine's load; the other sleeps.
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#define BURNS 111
#define SLEEPS 222
#define STALL_MS 30

void *malloc(size_t size)
{
	static void *(*next)(size_t size);
	clock_t end = clock() + STALL_MS * CLOCKS_PER_SEC / 1000;

	if (!next)
		next = dlsym(RTLD_NEXT, "malloc");
	while (size % 1000 == BURNS && clock() < end)
		;
	if (size % 1000 == SLEEPS)
		nanosleep(&(struct timespec){ .tv_nsec = STALL_MS * 1000000 },
			  NULL);
	return next(size);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* glibc's calls for tuning and inspecting its malloc. */
#include <ashlar/stats.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "malloc.h"

#ifdef __GLIBC__

/* Toolchains are often built on an old glibc, to run on any newer one. */
#if !__GLIBC_PREREQ(2, 33)
struct mallinfo2 {
	size_t arena, ordblks, smblks, hblks, hblkhd;
	size_t usmblks, fsmblks, uordblks, fordblks, keepcost;
};
#endif

/* Every setting is accepted, and none applies. */
ASHLAR_API int mallopt(int parameter, int value)
{
	return 1;
}

static void count_free_objects(const struct ashlar_usage *usage, void *count)
{
	*(size_t *)count += usage->capacity - usage->objects;
}

/*
 * All memory is reported as "arena", since many callers forget to add ->hblkhd
 * to ->uordblks.
 */
ASHLAR_API struct mallinfo2 mallinfo2(void)
{
	struct mallinfo2 info = { 0 };
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	info.uordblks = stats.used;
	info.arena = stats.resident > stats.used ? stats.resident : stats.used;
	info.fordblks = info.arena - info.uordblks;
	info.keepcost = stats.resident - stats.held;
	ashlar_for_each_usage(count_free_objects, &info.ordblks);
	return info;
}

static int saturate(size_t value)
{
	return value < INT_MAX ? value : INT_MAX;
}

ASHLAR_API struct mallinfo mallinfo(void)
{
	struct mallinfo2 info = mallinfo2();

	return (struct mallinfo){
		.arena = saturate(info.arena),
		.ordblks = saturate(info.ordblks),
		.uordblks = saturate(info.uordblks),
		.fordblks = saturate(info.fordblks),
		.keepcost = saturate(info.keepcost),
	};
}

ASHLAR_API void malloc_stats(void)
{
	struct mallinfo2 info = mallinfo2();
	int state;

	/*
	 * glibc's malloc_stats() is no cancellation point, unlike its
	 * malloc_info().
	 */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	fprintf(stderr, "system bytes     = %10zu\nin use bytes     = %10zu\n",
		info.arena, info.uordblks);
	pthread_setcancelstate(state, NULL);
}

ASHLAR_API int malloc_info(int options, FILE *stream)
{
	struct mallinfo2 info = mallinfo2();
	int written;

	if (options) {
		errno = EINVAL;
		return -1;
	}
	written = fprintf(stream,
			  "<malloc version=\"1\">\n"
			  "<total type=\"rest\" count=\"%zu\" size=\"%zu\"/>\n"
			  "<system type=\"current\" size=\"%zu\"/>\n"
			  "</malloc>\n",
			  info.ordblks, info.fordblks, info.arena);
	return written < 0 ? -1 : 0;
}

#endif /* __GLIBC__ */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A second instrumented module. */
#include "program.h"

static volatile long sum;

static __attribute__((noinline)) void library_hit(long i)
{
	sum += i;
}

static void (*volatile target)(long) = library_hit;

void library_work(long count)
{
	for (long i = 0; i < count; i++)
		target(i);
}

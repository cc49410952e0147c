/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What a case can see and set when it runs on the stand-in. */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <pthread.h>
#include <stdatomic.h>

struct stand_in {
	/* Calls of mmap(), munmap(), mremap() and madvise(). */
	atomic_long mapping_calls;
	/* All system calls, and those of futex() and membarrier(). */
	atomic_long calls;
	atomic_long waits;
	atomic_long fences;
	/* Locks taken. */
	atomic_long locks;
	/* Nanoseconds of timeouts that were asked for, with fast-clock. */
	atomic_long slept;
	/* The time, with stopped-clock. */
	atomic_long seconds;
	/* A thread gets SIGPROF after so many steps around locks and calls. */
	long interrupt_in;
	pthread_t interrupted;

	long failed_moves;
	/* The last intruder's mapping, whose first byte is 1, and the size of all. */
	char *intruder;
	long intruded;
};

/* Its address is NULL in the other programs. */
extern struct stand_in stand_in __attribute__((weak));

#endif /* STAND_IN_H */

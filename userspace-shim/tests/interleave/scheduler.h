/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Runs CPUs through every interleaving of their loads and stores. */
#ifndef ASHLAR_TESTS_SCHEDULER_H
#define ASHLAR_TESTS_SCHEDULER_H

#include <linux/types.h>

#define MAX_CPUS 3
#define MAX_WORLD 1024

struct subject {
	/* All memory that the calls change, other than their stacks. */
	void *world;
	size_t world_size;
	/* A letter for each call that a CPU may choose to make. */
	const char *calls;
	bool (*can_call)(int cpu, char call);
	void (*call)(int cpu, char call);
	/* Told of each access as it is about to be made. */
	bool (*is_shared)(const void *address);
	void (*check_access)(int cpu, const void *address);
	/* When all calls have returned. May change the world. */
	void (*check_end)(void);
	/* Puts the world in the state of that @start, and returns its name. */
	const char *(*set_up)(size_t start);
	size_t nr_starts;
};

/* Each model defines this. scheduler.c has main(), which explores from every start. */
extern const struct subject subject;

/* Prints the schedule that led here, and exits with status 1. */
__noreturn void found(const char *bug);

#endif /* ASHLAR_TESTS_SCHEDULER_H */

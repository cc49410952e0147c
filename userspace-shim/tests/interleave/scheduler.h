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
};

/* Takes a number for each CPU from the command line, or exits with status 2. */
void read_budget(int budget[MAX_CPUS], int argc, char **argv);

/* Tries all that CPU i can do in up to @budget[i] calls. Counts new states. */
size_t explore(const struct subject *subject, const int budget[MAX_CPUS]);

/* Prints the schedule that led here, and exits with status 1. */
__noreturn void found(const char *bug);

#endif /* ASHLAR_TESTS_SCHEDULER_H */

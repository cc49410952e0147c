/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the programs here share. Each runs the scenario that its argument names. */
#ifndef ASHLAR_TESTS_ARENA_SCENARIO_H
#define ASHLAR_TESTS_ARENA_SCENARIO_H

#include <ashlar/ashlar.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KIB (1UL << 10)
#define MIB (1UL << 20)
#define GIB (1UL << 30)

#define expect(condition) expect_at(condition, __LINE__, #condition)

struct scenario {
	const char *name;
	void (*run)(void);
};

static struct ashlar_arena *arena;

static inline void expect_at(bool holds, int line, const char *condition)
{
	if (!holds)
		errx(1, "line %d: expected %s", line, condition);
}

static inline void create(unsigned int flags)
{
	ashlar_arena_destroy(arena);
	arena = ashlar_arena_create("test", flags, ASHLAR_GFP);
	expect(arena);
}

static inline void *take(size_t size)
{
	void *p = ashlar_arena_alloc(arena, size, 0);

	expect(p);
	return p;
}

static inline void reap(void)
{
	int status;

	while (wait(&status) > 0)
		expect(status == 0);
}

/* The bytes on a line of /proc/self/status, such as "VmRSS:". */
static inline size_t status_of(const char *label)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256] = "";
	size_t kib = 0;

	expect(status);
	while (strncmp(line, label, strlen(label)))
		expect(fgets(line, sizeof(line), status));
	expect(sscanf(line + strlen(label), "%zu", &kib) == 1);
	fclose(status);
	return kib * KIB;
}

static inline size_t resident(void)
{
	return status_of("VmRSS:");
}

/* The list ends with an empty entry. */
static inline int run_scenario(const struct scenario *list, int argc,
			       char **argv)
{
	for (; argc >= 2 && list->name; list++) {
		if (!strcmp(argv[1], list->name)) {
			list->run();
			return 0;
		}
	}
	errx(2, "no such scenario");
}

#endif /* ASHLAR_TESTS_ARENA_SCENARIO_H */

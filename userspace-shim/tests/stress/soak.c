// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: ASHLAR_LIMIT=SIZE soak SECONDS
 *
 * In each round threads start, trade blocks and exit, while the main thread
 * forks and runs into the limit. Memory is measured between rounds, with the
 * traded blocks still live and no trim.
 */
#include <ashlar/ashlar.h>
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "traffic.h"

#define MIB (1024.0 * 1024)
#define MAX_HOARD (1UL << 30)
#define NR_PERIODS 10

/* A child that takes this long is stuck on a lock that fork left held. */
#define CHILD_SECONDS 120

enum figure {
	RESIDENT,
	ADDRESS_SPACE,
	HELD,
	NR_FIGURES
};

static const struct {
	const char *name;
	/* In MiB: how far chance moves the mean of a few rounds. */
	double noise;
} figures[] = {
	[RESIDENT] = { "resident", 16 },
	[ADDRESS_SPACE] = { "address space", 64 },
	[HELD] = { "held", 2 },
};

struct period {
	unsigned long rounds;
	double mean[NR_FIGURES];
};

static void measure(double *mib)
{
	FILE *statm = fopen("/proc/self/statm", "r");
	struct ashlar_stats stats;

	if (!statm ||
	    fscanf(statm, "%lf %lf", &mib[ADDRESS_SPACE], &mib[RESIDENT]) != 2)
		err(1, "/proc/self/statm");
	fclose(statm);
	mib[ADDRESS_SPACE] *= getpagesize() / MIB;
	mib[RESIDENT] *= getpagesize() / MIB;
	ashlar_read_stats(&stats);
	mib[HELD] = stats.held / MIB;
}

/* Allocates until that fails, and frees it all. */
static void hit_the_limit(size_t size)
{
	void **hoard = NULL, **block;
	size_t total = 0;

	while ((block = malloc(size))) {
		*block = hoard;
		hoard = block;
		total += size;
		if (total > MAX_HOARD)
			errx(1, "set ASHLAR_LIMIT, to less than 1G");
	}
	if (errno != ENOMEM)
		err(1, "malloc at the limit");
	while ((block = hoard)) {
		hoard = *block;
		free(block);
	}
}

/* Every other child gets no more address space than it has. */
static void run_child(unsigned long round)
{
	struct rlimit none = { 0 };

	alarm(CHILD_SECONDS);
	if (round % 2 && setrlimit(RLIMIT_AS, &none))
		err(1, "setrlimit");
	traffic_trade(~round, 2000);
	hit_the_limit(1 << 20);
	_exit(0);
}

static void run_round(unsigned long round)
{
	struct traffic traffic;
	int status;
	pid_t child;

	traffic_start(&traffic, round, 20000);
	traffic_trade(~round, 2000);
	child = fork();
	if (!child)
		run_child(round);
	hit_the_limit(500 << round % 10);
	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(1, "fork");
	if (status)
		errx(1, "round %lu: the child's status is %#x", round, status);
	traffic_join(&traffic);
	/* The threads end at a chance point of their tide; this does not. */
	traffic_trade(round, 8000);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static void run_period(struct period *period, unsigned long *round, double end)
{
	do {
		double mib[NR_FIGURES];

		run_round((*round)++);
		measure(mib);
		period->rounds++;
		for (int i = 0; i < NR_FIGURES; i++)
			period->mean[i] +=
				(mib[i] - period->mean[i]) / period->rounds;
	} while (now() < end);
}

/* Compares the last three periods with the three after the first. */
static bool is_flat(const struct period *periods, enum figure figure)
{
	double early = 0, late = 0;
	bool flat;

	for (int i = 0; i < 3; i++) {
		early += periods[1 + i].mean[figure] / 3;
		late += periods[NR_PERIODS - 1 - i].mean[figure] / 3;
	}
	flat = late <= early * 1.1 + figures[figure].noise;
	printf("%s: %s, %.1f MiB early and %.1f MiB late\n",
	       figures[figure].name, flat ? "flat" : "GROWING", early, late);
	return flat;
}

/* What stays is libc's, and the main thread's heap. */
static bool all_comes_back(void)
{
	double mib[NR_FIGURES];

	traffic_close();
	ashlar_trim();
	measure(mib);
	printf("all freed and trimmed: %.2f MiB held, %.1f MiB resident\n",
	       mib[HELD], mib[RESIDENT]);
	return mib[HELD] < 0.25;
}

int main(int argc, char **argv)
{
	struct period periods[NR_PERIODS] = { 0 };
	double start = now(), seconds;
	unsigned long round = 0;
	bool flat = true;
	char *end;

	seconds = argc == 2 ? strtod(argv[1], &end) : 0;
	if (!(seconds > 0) || *end)
		errx(2, "give the time to run for, in seconds");

	setvbuf(stdout, NULL, _IOLBF, 0);
	traffic_open();
	printf("seconds   rounds   mean MiB: resident  address space    held\n");
	for (int i = 0; i < NR_PERIODS; i++) {
		const double *mean = periods[i].mean;

		run_period(&periods[i], &round,
			   start + seconds * (i + 1) / NR_PERIODS);
		printf("%7.0f %8lu %20.1f %14.1f %7.1f\n", now() - start, round,
		       mean[RESIDENT], mean[ADDRESS_SPACE], mean[HELD]);
	}
	for (int i = 0; i < NR_FIGURES; i++)
		flat &= is_flat(periods, i);
	flat &= all_comes_back();
	puts(flat ? "memory stays flat" : "memory does NOT stay flat");
	return !flat;
}

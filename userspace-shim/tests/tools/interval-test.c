// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The statistics of ashlar race, on known and on simulated samples. */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../tools/race/interval.h"

#define TRIALS 4000

static int near(double a, double b)
{
	return fabs(a - b) < 1e-3;
}

static double normal(void)
{
	return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

/* Logarithms 1, 2 and 3: mean 2, standard error 1/sqrt(3), t = 4.303. */
static void short_series_is_students(void)
{
	double values[] = { exp(3), exp(1), exp(2) };
	struct interval found = interval_of(values, 3);

	assert(near(log(found.value), 2));
	assert(near(log(found.low), 2 - 2.4843));
	assert(near(log(found.high), 2 + 2.4843));
}

static void outlier_is_trimmed(void)
{
	double values[] = { 2, 2, 2, 2, 900, 2, 2, 2, 2, 2 };
	struct interval found = interval_of(values, 10);

	assert(near(found.low, 2) && near(found.high, 2));
}

/* A share @bursts of the samples have twenty times the noise. */
static double coverage(unsigned int count, double bursts)
{
	int covered = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		struct interval found;
		double values[100];

		for (unsigned int i = 0; i < count; i++) {
			double noise = drand48() < bursts ? 0.2 : 0.01;

			values[i] = 0.9 * exp(noise * normal());
		}
		found = interval_of(values, count);
		covered += found.low < 0.9 && found.high > 0.9;
	}
	printf("%u samples, bursts %g: %d of %d\n", count, bursts, covered,
	       TRIALS);
	return (double)covered / TRIALS;
}

static void intervals_hold_the_truth_95_times_in_100(void)
{
	static const unsigned int counts[] = { 2, 4, 6, 10, 14, 30, 100 };

	for (size_t i = 0; i < sizeof(counts) / sizeof(*counts); i++) {
		assert(fabs(coverage(counts[i], 0) - 0.95) < 0.015);
		assert(coverage(counts[i], 0.1) > 0.935);
	}
}

static int verdict(double low, double high)
{
	struct interval ratio = { sqrt(low * high), low, high };

	return interval_verdict(&ratio, 0.002);
}

static void verdict_needs_the_whole_interval(void)
{
	assert(verdict(0.9, 0.99) == -1);
	assert(verdict(1.01, 1.1) == 1);
	assert(verdict(0.5, 1.01) == 0);
	assert(verdict(0.99, 2) == 0);
	assert(verdict(1.001, 1.003) == 0);
	assert(verdict(0.997, 0.999) == 0);
}

int main(void)
{
	srand48(1);
	short_series_is_students();
	outlier_is_trimmed();
	intervals_hold_the_truth_95_times_in_100();
	verdict_needs_the_whole_interval();
	return 0;
}

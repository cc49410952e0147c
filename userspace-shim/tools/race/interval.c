// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Confidence intervals for ratios. The estimate is a trimmed mean of
 * logarithms: logarithms, so that swapping the two sides gives the reciprocal,
 * and trimmed, so that a round which met a burst of noise does not decide the
 * result. The interval is Tukey and McLaughlin's, which is Student's when
 * nothing is trimmed.
 */
#include <math.h>
#include <stdlib.h>

#include "interval.h"

/* One value in this many is cut from each end; short series keep them all. */
#define TRIM 10

/* The 97.5th percentile of Student's t. */
static double student(unsigned int freedom)
{
	static const double exact[] = { 12.706, 4.303, 3.182, 2.776, 2.571,
					2.447,	2.365, 2.306, 2.262, 2.228 };
	double x = 1.0 / freedom;

	if (freedom <= 10)
		return exact[freedom - 1];
	/* Fisher's expansion about the normal distribution. */
	return 1.95996 + x * (2.37227 + x * (2.8225 + x * 2.5558));
}

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

static double mean(const double *values, unsigned int count)
{
	double sum = 0;

	for (unsigned int i = 0; i < count; i++)
		sum += values[i];
	return sum / count;
}

struct interval interval_of(double *values, unsigned int count)
{
	unsigned int cut = count / TRIM, kept = count - 2 * cut;
	double centre, clamped_mean, squares = 0, margin;

	for (unsigned int i = 0; i < count; i++)
		values[i] = log(values[i]);
	qsort(values, count, sizeof(*values), compare);
	centre = mean(values + cut, kept);

	/* For the spread, the cut values count as their nearest kept one. */
	for (unsigned int i = 0; i < cut; i++) {
		values[i] = values[cut];
		values[count - 1 - i] = values[count - 1 - cut];
	}
	clamped_mean = mean(values, count);
	for (unsigned int i = 0; i < count; i++)
		squares += pow(values[i] - clamped_mean, 2);
	margin = student(kept - 1) * sqrt(squares / kept / (kept - 1));

	return (struct interval){ exp(centre), exp(centre - margin),
				  exp(centre + margin) };
}

int interval_verdict(const struct interval *ratio, double resolution)
{
	return (ratio->low > 1 + resolution) - (ratio->high < 1 - resolution);
}

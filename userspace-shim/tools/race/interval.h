/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_RACE_INTERVAL_H
#define ASHLAR_TOOLS_RACE_INTERVAL_H

/* An estimate, and its 95% confidence interval. */
struct interval {
	double value, low, high;
};

/* The typical one of two or more positive @values, which it overwrites. */
struct interval interval_of(double *values, unsigned int count);

/*
 * -1 or 1 if @ratio lies wholly below or above 1, by more than the method's
 * @resolution. Otherwise 0: no measurable difference.
 */
int interval_verdict(const struct interval *ratio, double resolution);

#endif

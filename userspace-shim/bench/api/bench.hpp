/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef BENCH_HPP
#define BENCH_HPP

#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

/* The identifiers of each source file, in the order in which they occur. */
struct corpus {
	std::deque<std::string> texts;
	std::vector<std::vector<std::string_view>> files;
	size_t count = 0;
};

struct side {
	const char *name;
	std::function<void()> run;
};

/*
 * Runs the sides in turns and prints a row for each but the first, which is
 * Ashlar. Times are divided by @units. Neighbours with one name are settings of
 * one peer, and only the fastest gets a row.
 */
void race(const std::string &work, int rounds, double units, const char *unit,
	  const std::vector<side> &sides);

void print_row(const std::string &work, const char *peer, const char *unit,
	       const std::vector<double> &ours,
	       const std::vector<double> &theirs);
double median(std::vector<double> values);
double wall_nanoseconds();

void race_arenas();
void race_vectors();
void race_calls();
void race_rust();
void race_growth();
void race_saving();
int load_and_find();
void race_interning(const corpus &sources);
void race_collapse(const corpus &sources, const char *program);

#endif /* BENCH_HPP */

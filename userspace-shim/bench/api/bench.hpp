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
 * Ashlar. Times are divided by @units.
 */
void race(const std::string &work, int rounds, double units, const char *unit,
	  const std::vector<side> &sides);

void race_arenas();
void race_interning(const corpus &sources);
void race_collapse(const corpus &sources, const char *program);

#endif /* BENCH_HPP */

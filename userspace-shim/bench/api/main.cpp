// SPDX-License-Identifier: GPL-2.0 OR MIT
// Races arenas, interning and ashlar-collapse, and prints a reST table.
#include <algorithm>
#include <cstdio>
#include <err.h>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/resource.h>
#include <sys/time.h>

#include "bench.hpp"

static double median(std::vector<double> values)
{
	std::sort(values.begin(), values.end());
	return values[values.size() / 2];
}

// User and system time, with that of children: other load disturbs it least.
static double cpu_nanoseconds()
{
	struct rusage children;
	struct timespec self;

	getrusage(RUSAGE_CHILDREN, &children);
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &self);
	timeradd(&children.ru_utime, &children.ru_stime, &children.ru_utime);
	return (self.tv_sec + children.ru_utime.tv_sec) * 1e9 + self.tv_nsec +
	       children.ru_utime.tv_usec * 1e3;
}

static double nanoseconds(const side &side)
{
	double start = cpu_nanoseconds();

	side.run();
	return cpu_nanoseconds() - start;
}

void race(const std::string &work, int rounds, double units, const char *unit,
	  const std::vector<side> &sides)
{
	std::vector<std::vector<double>> times(sides.size());

	fprintf(stderr, "%s\n", work.c_str());
	for (const side &side : sides)
		side.run();
	for (int round = 0; round < rounds; round++) {
		for (size_t turn = 0; turn < sides.size(); turn++) {
			size_t i = (round + turn) % sides.size();

			times[i].push_back(nanoseconds(sides[i]) / units);
		}
	}
	for (size_t i = 1; i < sides.size(); i++) {
		std::vector<double> ratios;

		for (int round = 0; round < rounds; round++)
			ratios.push_back(times[0][round] / times[i][round]);
		printf("   \"%s\", \"%s\", %.2f %s, %.2f %s, %.2f\n",
		       i == 1 ? work.c_str() : "", sides[i].name,
		       median(times[0]), unit, median(times[i]), unit,
		       median(ratios));
	}
}

// Like a compiler's lexer, this passes over comments and numbers.
static std::vector<std::string_view> identifiers(std::string_view text)
{
	std::vector<std::string_view> names;

	for (size_t at = 0, end; at < text.size(); at = end) {
		end = at;
		while (end < text.size() &&
		       (isalnum((unsigned char)text[end]) || text[end] == '_'))
			end++;
		if (end > at && !isdigit((unsigned char)text[at]))
			names.push_back(text.substr(at, end - at));
		else if (text.substr(at, 2) == "//")
			end = text.find('\n', at);
		else if (text.substr(at, 2) == "/*")
			end = text.find("*/", at);
		else if (end == at)
			end++;
	}
	return names;
}

static corpus read_sources(const char *directory)
{
	namespace fs = std::filesystem;
	std::vector<fs::path> paths;
	corpus sources;

	for (auto &entry : fs::recursive_directory_iterator(directory)) {
		if (entry.path().extension() == ".h")
			paths.push_back(entry.path());
	}
	std::sort(paths.begin(), paths.end());
	for (const fs::path &path : paths) {
		std::ostringstream text;

		text << std::ifstream(path).rdbuf();
		sources.texts.push_back(text.str());
		sources.files.push_back(identifiers(sources.texts.back()));
		sources.count += sources.files.back().size();
	}
	if (!sources.count)
		errx(1, "%s has no headers", directory);
	return sources;
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3)
		errx(2, "usage: bench-api HEADER_DIRECTORY [ASHLAR_COLLAPSE]");

	corpus sources = read_sources(argv[1]);

	puts(".. Written by make bench.\n\n"
	     ".. csv-table::\n"
	     "   :header: Work, Peer, Ashlar's time, Peer's time, Ratio\n");
	race_arenas();
	race_interning(sources);
	if (argc == 3)
		race_collapse(sources, argv[2]);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
// Races arenas, interning and ashlar-collapse, and prints a reST table.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <err.h>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <sstream>
#include <sys/resource.h>
#include <sys/time.h>

#include "bench.hpp"

double median(std::vector<double> values)
{
	std::sort(values.begin(), values.end());
	return values[values.size() / 2];
}

double wall_nanoseconds()
{
	return std::chrono::duration<double, std::nano>(
		       std::chrono::steady_clock::now().time_since_epoch())
		.count();
}

void print_row(const std::string &work, const char *peer, const char *unit,
	       const std::vector<double> &ours,
	       const std::vector<double> &theirs)
{
	std::vector<double> ratios;

	for (size_t round = 0; round < ours.size(); round++)
		ratios.push_back(ours[round] / theirs[round]);
	printf("   \"%s\", \"%s\", %.2f %s, %.2f %s, %.2f\n", work.c_str(),
	       peer, median(ours), unit, median(theirs), unit, median(ratios));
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
	for (size_t i = 1, next; i < sides.size(); i = next) {
		size_t best = i;

		for (next = i; next < sides.size() &&
			       !strcmp(sides[next].name, sides[i].name);
		     next++) {
			if (median(times[next]) < median(times[best]))
				best = next;
		}
		print_row(i == 1 ? work : "", sides[i].name, unit, times[0],
			  times[best]);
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
	if (argc == 2 && !strcmp(argv[1], "load"))
		return load_and_find();
	if (argc < 3)
		errx(2,
		     "usage: api HEADER_DIRECTORY ASHLAR_COLLAPSE [PART...]");

	const std::vector<side> parts = {
		{ "arenas", race_arenas },
		{ "vectors", race_vectors },
		{ "calls", race_calls },
		{ "rust", race_rust },
		{ "interning", [&] { race_interning(read_sources(argv[1])); } },
		{ "growth", race_growth },
		{ "saving", race_saving },
		{ "collapse",
		  [&] { race_collapse(read_sources(argv[1]), argv[2]); } },
	};
	std::vector<side> chosen = argc > 3 ? std::vector<side>() : parts;

	for (int i = 3; i < argc; i++) {
		auto part = std::find_if(
			parts.begin(), parts.end(), [&](const side &other) {
				return !strcmp(other.name, argv[i]);
			});

		if (part == parts.end())
			errx(2, "there is no part '%s'", argv[i]);
		chosen.push_back(*part);
	}

	// glibc keeps the peers' freed chunks, as Ashlar keeps its own.
	mallopt(M_TRIM_THRESHOLD, -1);
	mallopt(M_MMAP_MAX, 0);
	puts(".. csv-table::\n"
	     "   :header: Work, Peer, Ashlar's time, Peer's time, Ratio\n");
	for (const side &part : chosen)
		part.run();
	return 0;
}

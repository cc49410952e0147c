// SPDX-License-Identifier: GPL-2.0 OR MIT
// Makes up a long profile, and races ashlar-collapse on it against "wc -l".
#include <cstdio>
#include <cstdlib>
#include <err.h>
#include <random>
#include <set>

#include "bench.hpp"

namespace
{

constexpr long PROFILE_BYTES = 1000000000;
constexpr size_t FUNCTIONS = 5000;
constexpr size_t STACKS = 50000;
constexpr size_t MAX_DEPTH = 40;

struct call {
	size_t caller, depth, function;
	unsigned int offset; // of the call, within the function
};

std::mt19937_64 generator;

// A few choices take most of the turns, as in a real profile.
size_t skewed(size_t count)
{
	double x = std::generate_canonical<double, 53>(generator);

	return x * x * x * count;
}

std::vector<std::string> function_names(const corpus &sources)
{
	std::set<std::string_view> distinct;
	std::vector<std::string> names;

	for (auto &file : sources.files)
		distinct.insert(file.begin(), file.end());

	std::vector<std::string_view> all(distinct.begin(), distinct.end());

	while (names.size() < FUNCTIONS)
		names.emplace_back(all[generator() % all.size()]);
	return names;
}

void write_profile(FILE *out, const std::vector<std::string> &names)
{
	std::vector<call> calls(1);

	while (calls.size() < STACKS) {
		size_t caller = calls.size() - 1 - skewed(calls.size());

		if (calls[caller].depth < MAX_DEPTH)
			calls.push_back({ caller, calls[caller].depth + 1,
					  skewed(FUNCTIONS),
					  unsigned(generator() % 4 * 61) });
	}
	for (long sample = 0, bytes = 0; bytes < PROFILE_BYTES; sample++) {
		call frame =
			calls[1 + skewed(STACKS - 1) * 7919 % (STACKS - 1)];

		bytes += fprintf(
			out,
			"cc1plus %5ld [%03ld] %ld.%06ld:     250000 cpu-clock: \n",
			4000 + sample / 9000, sample % 8, sample / 4000,
			sample % 4000 * 250);
		// The interrupt can strike anywhere in the leaf.
		frame.offset = skewed(256);
		for (; frame.depth; frame = calls[frame.caller])
			bytes += fprintf(
				out, "\t%16zx %s+0x%x (/usr/bin/cc1plus)\n",
				0x400000 + frame.function * 256 + frame.offset,
				names[frame.function].c_str(), frame.offset);
		bytes += fprintf(out, "\n");
	}
	if (fflush(out) || ferror(out))
		err(1, "writing the profile");
}

} // namespace

void race_collapse(const corpus &sources, const char *program)
{
	FILE *profile = tmpfile();

	if (!profile)
		err(1, "tmpfile");
	write_profile(profile, function_names(sources));

	auto run = [&](std::string command) {
		command += " >/dev/null </dev/fd/" +
			   std::to_string(fileno(profile));
		if (system(command.c_str()))
			errx(1, "failed: %s", command.c_str());
	};

	setenv("COLLAPSE", program, 1);
	race("ashlar-collapse, 1 GB", 5, 1e9, "s",
	     { { "Ashlar", [&] { run("\"$COLLAPSE\""); } },
	       { "wc -l", [&] { run("wc -l"); } } });
	fclose(profile);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
// Saving and loading an arena of names. The disk takes part, so this is wall time.
#include <ashlar/strtab.hpp>
#include <cstdio>
#include <cstring>
#include <err.h>
#include <filesystem>
#include <fstream>
#include <unistd.h>

#include "bench.hpp"

namespace
{

constexpr uint64_t TAG = 1;
constexpr size_t MIB = 1 << 20;

// Each name leads to a record of this size, as to its declaration.
constexpr size_t RECORD = 256;

ashlar::strtab fill(ashlar::arena &arena, size_t bytes)
{
	ashlar::strtab table(arena);

	while (ashlar_arena_used(arena) < bytes) {
		ashlar::name name =
			table.intern("name" + std::to_string(table.size()));

		name.data() = memset(arena.allocate(RECORD), 1, RECORD);
	}
	return table;
}

// Anonymous pages and page tables.
size_t private_kib()
{
	std::ifstream status("/proc/self/status");
	size_t sum = 0;

	for (std::string word; status >> word;) {
		if ((word == "RssAnon:" || word == "VmPTE:") && status >> word)
			sum += std::stoul(word);
	}
	return sum;
}

void shell(const char *command)
{
	if (system(command))
		errx(1, "%s failed", command);
}

// Each side starts with nothing left for the disk to do.
void race_cp(ashlar::arena &arena, ashlar::strtab table)
{
	auto save = [&] {
		if (ashlar_arena_save(arena, "copy", TAG, table.get()))
			errx(1, "saving failed");
	};
	const std::function<void()> sides[] = {
		save,
		[] { shell("cp --reflink=never saved copy"); },
		[] { shell("cp --reflink=never saved copy && sync copy"); },
	};
	std::vector<double> times[3];

	for (int turn = 0; turn < 9; turn++) {
		sync();
		double start = wall_nanoseconds();

		sides[turn % 3]();
		times[turn % 3].push_back((wall_nanoseconds() - start) / 1e9);
		unlink("copy");
	}
	print_row("Saving 1 GiB", "cp", "s", times[0], times[1]);
	print_row("", "cp, then sync", "s", times[0], times[2]);
}

void time_loads(const char *size)
{
	std::vector<double> times, memory;
	std::string command = "/proc/" + std::to_string(getpid()) + "/exe load";

	for (int round = 0; round < 21; round++) {
		FILE *child = popen(command.c_str(), "r");
		double ms, kib;

		if (!child || fscanf(child, "%lf %lf", &ms, &kib) != 2 ||
		    pclose(child))
			errx(1, "loading failed");
		times.push_back(ms);
		memory.push_back(kib);
	}
	printf("   \"Loading %s and finding a name (%.0f KiB private)\", \"\", %.2f ms, \"\", \"\"\n",
	       size, median(memory), median(times));
}

} // namespace

// In a new process, which has not used the library yet.
int load_and_find()
{
	size_t before = private_kib();
	double start = wall_nanoseconds();
	void *root;

	if (!ashlar_arena_load("saved", TAG, 0, &root))
		err(1, "saved");
	ashlar::name name = ashlar::strtab(static_cast<ashlar_strtab *>(root))
				    .find("name123456");
	bool found = name && *static_cast<char *>(name.data()) == 1;
	double end = wall_nanoseconds();

	printf("%f %zu\n", (end - start) / 1e6, private_kib() - before);
	return !found;
}

void race_saving()
{
	namespace fs = std::filesystem;
	std::string folder = fs::temp_directory_path() / "ashlar-XXXXXX";
	fs::path previous = fs::current_path();

	fprintf(stderr, "Saved arenas\n");
	if (!mkdtemp(folder.data()))
		err(1, "%s", folder.c_str());
	fs::current_path(folder);
	for (bool large : { false, true }) {
		ashlar::arena arena("saved", ASHLAR_ARENA_SAVABLE);
		ashlar::strtab table = fill(arena, (large ? 1024 : 102) * MIB);

		if (ashlar_arena_save(arena, "saved", TAG, table.get()))
			errx(1, "saving failed");
		time_loads(large ? "1 GiB" : "102 MiB");
		if (large)
			race_cp(arena, table);
	}
	fs::current_path(previous);
	fs::remove_all(folder);
}

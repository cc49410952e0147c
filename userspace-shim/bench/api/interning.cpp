// SPDX-License-Identifier: GPL-2.0 OR MIT
// Both sides turn each identifier into a dense id, as a lexer would.
#include <ashlar/arena.hpp>
#include <ashlar/strtab.h>
#include <err.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Allocator.h>

#include "bench.hpp"

namespace
{

struct with_ashlar {
	ashlar::arena arena;
	ashlar_strtab *table = ashlar_strtab_create(arena);

	uint32_t id(std::string_view name)
	{
		return ashlar_interned_id(
			ashlar_intern(table, name.data(), name.size()));
	}
};

// With the allocator that clang's IdentifierTable has.
struct with_llvm {
	llvm::StringMap<uint32_t, llvm::BumpPtrAllocator> table;

	uint32_t id(std::string_view name)
	{
		return table.try_emplace(name, table.size()).first->second;
	}
};

template <typename Table>
uint64_t sum_of_ids(const corpus &sources, size_t files_per_table)
{
	uint64_t sum = 0;

	for (size_t file = 0; file < sources.files.size();) {
		size_t end =
			std::min(file + files_per_table, sources.files.size());
		Table table;

		for (; file < end; file++) {
			for (std::string_view name : sources.files[file])
				sum += table.id(name);
		}
	}
	return sum;
}

void race_tables(const char *work, const corpus &sources, size_t files)
{
	uint64_t ours, theirs;

	race(work, 21, sources.count, "ns",
	     { { "Ashlar",
		 [&] { ours = sum_of_ids<with_ashlar>(sources, files); } },
	       { "StringMap",
		 [&] { theirs = sum_of_ids<with_llvm>(sources, files); } } });
	if (ours != theirs)
		errx(1, "the tables gave different ids");
}

template <typename Table> double slowest_call_in_ms()
{
	double slowest = 0;
	Table table;

	for (uint32_t i = 0; i < 10000000; i++) {
		std::string name = "name" + std::to_string(i);
		double start = wall_nanoseconds();

		if (table.id(name) != i)
			errx(1, "%s has a wrong id", name.c_str());
		slowest = std::max(slowest, wall_nanoseconds() - start);
	}
	return slowest / 1e6;
}

} // namespace

void race_growth()
{
	print_row("Interning ten million names, the slowest call", "StringMap",
		  "ms", { slowest_call_in_ms<with_ashlar>() },
		  { slowest_call_in_ms<with_llvm>() });
}

void race_interning(const corpus &sources)
{
	race_tables("Interning, one table for all files", sources,
		    sources.files.size());
	race_tables("Interning, a table for each file", sources, 1);
}

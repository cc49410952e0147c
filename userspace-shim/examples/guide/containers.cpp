// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/arena.hpp>
#include <cstdio>
#include <map>
#include <string>

int main()
{
	ashlar::arena arena("pass");
	ashlar::arena_resource resource(arena);

	for (int pass = 1; pass <= 2; pass++) {
		ashlar::arena_scope scope(arena);
		std::pmr::map<int, std::pmr::string> labels(&resource);

		for (int i = 0; i < 1000 * pass; i++)
			labels[i] = "a label too long to be kept inline";
		std::printf("pass %d: %zu labels\n", pass, labels.size());
	}
	std::printf("bytes in use: %zu\n", ashlar_arena_used(arena));
}

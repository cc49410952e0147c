// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	static const char *const parts[] = { "usr", "lib", "llvm" };
	char buffer[ASHLAR_ARENA_OVERHEAD + 64], *path;
	struct ashlar_arena *arena;
	size_t size = 1;

	arena = ashlar_arena_create_in(buffer, sizeof(buffer), 0);
	path = ashlar_arena_zalloc(arena, size, 1);
	for (int i = 0; i < 3; i++) {
		size_t more = 1 + strlen(parts[i]);

		if (ashlar_arena_resize(arena, path, size, size + more))
			return 1;
		sprintf(path + size - 1, "/%s", parts[i]);
		size += more;
	}
	puts(path);
	ashlar_arena_destroy(arena);
	return 0;
}

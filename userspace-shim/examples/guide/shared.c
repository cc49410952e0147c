// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	struct ashlar_arena *arena;
	char **replies;

	arena = ashlar_arena_create("replies", ASHLAR_ARENA_SHARED, ASHLAR_GFP);
	if (!arena)
		err(1, "arena");
	replies = ashlar_arena_zalloc_array(arena, 3, sizeof(*replies), 0);

	for (int i = 0; replies && i < 3; i++) {
		if (fork() == 0) {
			replies[i] = ashlar_arena_alloc(arena, 32, 1);
			if (replies[i])
				sprintf(replies[i], "from child %d", i);
			_exit(0);
		}
	}
	while (wait(NULL) > 0)
		;
	for (int i = 0; replies && i < 3; i++)
		puts(replies[i] ? replies[i] : "no reply");
	ashlar_arena_destroy(arena);
	return 0;
}

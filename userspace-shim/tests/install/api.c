// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Uses the API, and prints whose malloc the program has. */
#include <ashlar/ashlar.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	struct ashlar_arena *arena = ashlar_arena_create("test", 0, ASHLAR_GFP);
	struct ashlar_stats before, after;
	void *volatile p;

	if (!arena || !ashlar_intern(ashlar_strtab_create(arena), "name", 4))
		return 1;
	ashlar_read_stats(&before);
	p = malloc(100);
	ashlar_read_stats(&after);
	free(p);
	puts(after.used > before.used ? "ashlar" : "libc");
	return 0;
}

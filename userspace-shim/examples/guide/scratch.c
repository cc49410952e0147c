// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <err.h>
#include <stdio.h>

/* Its table is scratch: the arena is left as it was found. */
static size_t count_primes(struct ashlar_arena *arena, size_t below)
{
	struct ashlar_mark mark = ashlar_arena_mark(arena);
	bool *composite;
	size_t count = 0;

	composite = ashlar_arena_zalloc_array(arena, below, sizeof(bool), 1);
	if (!composite)
		return 0;
	for (size_t n = 2; n < below; n++) {
		if (composite[n])
			continue;
		count++;
		for (size_t multiple = n * n; multiple < below; multiple += n)
			composite[multiple] = true;
	}
	ashlar_arena_rewind(arena, mark);
	return count;
}

int main(void)
{
	struct ashlar_arena *arena;

	arena = ashlar_arena_create("scratch", 0, ASHLAR_GFP);
	if (!arena || ashlar_arena_set_limit(arena, 1 << 20))
		errx(1, "no arena");

	printf("below 1000: %zu\n", count_primes(arena, 1000));
	printf("past the limit: %zu\n", count_primes(arena, 10000000));
	printf("below 1000000: %zu\n", count_primes(arena, 1000000));
	printf("bytes in use: %zu\n", ashlar_arena_used(arena));
	ashlar_arena_destroy(arena);
	return 0;
}

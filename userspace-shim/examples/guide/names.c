// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <err.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
	struct ashlar_arena *arena =
		ashlar_arena_create("names", 0, ASHLAR_GFP);
	struct ashlar_strtab *table = ashlar_strtab_create(arena);
	const char *source = "if count then count else total", *keyword;

	keyword = table ? ashlar_intern(table, "if", 2) : NULL;
	if (!keyword)
		err(1, "table");

	while (*source) {
		size_t len = strcspn(source, " ");
		const char *name = ashlar_intern(table, source, len);

		if (!name)
			err(1, "name");
		printf("%u %s%s\n", ashlar_interned_id(name), name,
		       name == keyword ? " (keyword)" : "");
		source += len + strspn(source + len, " ");
	}
	ashlar_arena_destroy(arena);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: format-11 FILE. Takes format-11.hex, which clang 23 wrote for
 * "program work 9", through the steps of a run, and leaves it as it was.
 */
#include <assert.h>

#include "../../lib/profile/store.h"

#define PAGE 4096

static struct raw_part first_part(char *bytes, size_t size)
{
	struct raw_part part = {};

	assert(ashlar_raw_next(bytes, size, &part) == 1);
	return part;
}

/* Returns how many parts the file has, and reads it afresh. */
static int reopen(struct store *store, const char *path)
{
	struct raw_part part = {};
	int count = 0;

	ashlar_store_close(store);
	assert(!ashlar_store_lock(store, path));
	assert(!ashlar_store_load(store, true));
	assert(ashlar_store_is_sound(store, 11));
	assert(!ashlar_store_is_sound(store, 10));
	while (store_next(store, &part))
		count++;
	return count;
}

int main(int argc, char **argv)
{
	struct buffer packed = {}, paged = {}, bare = {};
	struct raw_part part, copy;
	struct store store;

	assert(!ashlar_store_lock(&store, argv[1]));
	assert(!ashlar_store_load(&store, false));
	part = first_part(store.bytes, store.size);
	assert(part.end == store.size && part.values < part.end);
	assert(part.functions == 152 + part.header.binary_ids_size);
	assert(part.counters == part.functions + 72 * part.header.nr_functions);

	/* At start-up: no values, and the counters on pages of their own. */
	buffer_add(&bare, store.bytes, part.values);
	ashlar_raw_add_empty_values(&bare, 0);
	assert(first_part(bare.bytes, bare.size).end == bare.size);
	ashlar_raw_copy(&paged, &part, PAGE, store.size);
	copy = first_part(paged.bytes, paged.size);
	assert(!((store.size + copy.counters) % PAGE));
	assert(ashlar_raw_same_module(&part, &copy));
	assert(!ashlar_store_commit(&store, store.size, &paged));
	assert(reopen(&store, argv[1]) == 2);

	/* At exit: a cover and the new part, then the new part alone. */
	ashlar_raw_copy(&packed, &copy, 0, 0);
	assert(!ashlar_store_commit(&store, 0, &packed));
	assert(reopen(&store, argv[1]) == 2);
	part = first_part(store.bytes, store.size);
	assert(raw_is_cover(&part));
	ashlar_store_pack(&store, 0, &packed);
	assert(reopen(&store, argv[1]) == 1);
	return 0;
}

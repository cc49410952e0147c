// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Reads a profile of two parts, and parses it cut short and damaged. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../lib/profile/raw.h"

/* Returns the number of parts, or a negative errno. */
static int parse(const char *bytes, size_t size)
{
	char *file = memcpy(malloc(size), bytes, size);
	struct raw_part part = {};
	int more, count = 0;

	while ((more = ashlar_raw_next(file, size, &part)) > 0) {
		struct raw_part packed = {};
		struct buffer copy = {};

		assert(part.start < part.end && part.end <= size);
		ashlar_raw_copy(&copy, &part, 0, 0);
		if (ashlar_raw_next(copy.bytes, copy.size, &packed) > 0) {
			assert(ashlar_raw_same_module(&part, &packed));
			ashlar_raw_add(&part, &packed);
		}
		ashlar_raw_blank(&part);
		assert(ashlar_raw_is_blank(&part));
		buffer_free(&copy);
		count++;
	}
	free(file);
	return more ?: count;
}

int main(void)
{
	static const uint32_t nasty[] = { 1, 8, 0xffff, 0x20000000, ~7U, ~0U };
	static uint32_t words[1 << 16];
	char *file = (char *)words;
	size_t size = fread(file, 1, sizeof(words), stdin);
	int accepted = 0;

	assert(parse(file, size) == 2);
	for (size_t cut = 4; cut < size; cut += 4)
		accepted += parse(file, cut) >= 0;
	assert(accepted == 1);

	for (size_t i = 1; i < size / 4; i++) {
		uint32_t word = words[i];

		/* Most of the file is padding. */
		if (!word && !words[i - 1])
			continue;
		for (size_t n = 0; n < sizeof(nasty) / sizeof(*nasty); n++) {
			words[i] = nasty[n];
			parse(file, size);
		}
		words[i] = word;
	}
	return 0;
}

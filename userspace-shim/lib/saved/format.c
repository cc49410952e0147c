// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The checksum of saved arenas. Words are dealt to four lanes, so that it keeps
 * up with memory. Every step can be undone, so a change within one word always
 * shows. It is for accidents: anyone can forge it.
 */
#include <string.h>

#include "format.h"

/* Odd, with well-mixed bits: 2^64 divided by the golden ratio. */
#define MULTIPLIER 0x9e3779b97f4a7c15ULL

#define ROW_SIZE (CHECKSUM_LANES * sizeof(u64))

static u64 mix(u64 state, u64 word)
{
	state = ((state ^ word) + 1) * MULTIPLIER;
	return state ^ state >> 32;
}

static u64 word_at(const void *row, int lane)
{
	u64 word;

	memcpy(&word, row + lane * sizeof(word), sizeof(word));
	return word;
}

static void add_rows(u64 *lanes, const void *row, size_t count)
{
	u64 a = lanes[0], b = lanes[1], c = lanes[2], d = lanes[3];

	for (; count; count--, row += ROW_SIZE) {
		a = mix(a, word_at(row, 0));
		b = mix(b, word_at(row, 1));
		c = mix(c, word_at(row, 2));
		d = mix(d, word_at(row, 3));
	}
	lanes[0] = a;
	lanes[1] = b;
	lanes[2] = c;
	lanes[3] = d;
}

void checksum_add(struct checksum *sum, const void *bytes, size_t size)
{
	size_t rest = size % ROW_SIZE;
	char last[ROW_SIZE] = {};

	add_rows(sum->lanes, bytes, size / ROW_SIZE);
	if (rest)
		add_rows(sum->lanes, memcpy(last, bytes + size - rest, rest),
			 1);
	sum->size += size;
}

u64 checksum_end(const struct checksum *sum)
{
	u64 state = sum->size;

	for (int lane = 0; lane < CHECKSUM_LANES; lane++)
		state = mix(state, sum->lanes[lane]);
	return state;
}

u64 checksum_of(const void *bytes, size_t size)
{
	struct checksum sum = {};

	checksum_add(&sum, bytes, size);
	return checksum_end(&sum);
}

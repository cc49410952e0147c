// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Short basic blocks and little else, so that once instrumented the program
 * spends much of its time on counters: a lexer, a sort and a hash table.
 */
#include <stdint.h>
#include <stdio.h>

#define TEXT_SIZE 65536
#define TABLE_SIZE 4096
#define ROUNDS 300

static char text[TEXT_SIZE + 1];
static uint32_t tokens[TEXT_SIZE];
static uint32_t table[TABLE_SIZE];
static uint32_t seed = 1;

static uint32_t next_random(void)
{
	seed = seed * 1664525 + 1013904223;
	return seed >> 16;
}

static void make_text(void)
{
	static const char *const words[] = {
		"if (", "count", " + ", "1024", ") ", "next", "->", "i", ";\n",
	};

	for (size_t at = 0; at < TEXT_SIZE;) {
		const char *word = words[next_random() % 9];

		while (*word && at < TEXT_SIZE)
			text[at++] = *word++;
	}
}

static int is_word(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

static size_t lex(void)
{
	size_t count = 0;

	for (const char *at = text; *at;) {
		uint32_t hash = *at++;

		if (hash == ' ' || hash == '\n')
			continue;
		if (is_word(hash))
			while (is_word(*at))
				hash = hash * 31 + *at++;
		tokens[count++] = hash % 3001 + 1;
	}
	return count;
}

static void sort(uint32_t *items, size_t count)
{
	for (size_t gap = count / 3; gap; gap = gap == 2 ? 1 : gap / 3) {
		for (size_t i = gap; i < count; i++) {
			uint32_t item = items[i];
			size_t at = i;

			for (; at >= gap && items[at - gap] > item; at -= gap)
				items[at] = items[at - gap];
			items[at] = item;
		}
	}
}

static uint32_t intern(uint32_t token)
{
	uint32_t slot = token * 2654435761U >> 20;

	while (table[slot] && table[slot] != token)
		slot = (slot + 1) % TABLE_SIZE;
	table[slot] = token;
	return slot;
}

int main(void)
{
	uint64_t sum = 0;

	for (int round = 0; round < ROUNDS; round++) {
		size_t count;

		make_text();
		count = lex();
		sort(tokens, count);
		for (size_t i = 0; i < count; i++)
			sum += intern(tokens[i]) * i;
	}
	printf("%llu\n", (unsigned long long)sum);
	return 0;
}

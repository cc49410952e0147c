// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The words that describe a workload. */
#include <ctype.h>
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

#define MAX_BYTES (1UL << 36)
#define MAX_COUNT (1UL << 30)

enum kind {
	NUMBER,
	AMOUNT,
	CHOICE,
	SIZES
};

struct word {
	const char *name;
	size_t offset;
	enum kind kind;
	size_t min, max;
	const char *form, *meaning;
};

/* clang-format off */
#define FIELD(name) offsetof(struct phase, name)
#define BYTES(name, min, meaning) \
	{ #name, FIELD(name), NUMBER, min, MAX_BYTES, "BYTES", meaning }
#define COUNT(name, min, max, meaning) \
	{ #name, FIELD(name), NUMBER, min, max, "N", meaning }
#define ONE_OF(name, choices, meaning) \
	{ #name, FIELD(name), CHOICE, 0, 0, choices, meaning }

static const struct word vocabulary[] = {
	{ "size", FIELD(sizes), SIZES, 1, MAX_BYTES, "BYTES[..BYTES],...",
	  "sizes to draw from; a range is even in the logarithm (64)" },
	BYTES(creep, 0, "added to the sizes in each round after the first"),
	COUNT(blocks, 0, MAX_COUNT, "blocks a round, over all threads (1)"),
	BYTES(heap, 1, "or as many blocks as add up to this"),
	ONE_OF(call, "malloc|calloc|aligned|realloc", "how a block is made"),
	BYTES(align, 8, "for call=aligned (64)"),
	BYTES(from, 1, "for call=realloc: the first size; a larger one shrinks (16)"),
	{ "step", FIELD(step), AMOUNT, 1, MAX_BYTES, "BYTES|N%",
	  "for call=realloc: growth a call (100%)" },
	ONE_OF(grow, "together|singly", "for call=realloc: in turns, or block by block"),
	{ "touch", FIELD(touch), AMOUNT, 0, MAX_BYTES, "BYTES|N%",
	  "how much of a block, or of its growth, is written (100%)" },
	ONE_OF(at, "head|tail", "which end that is"),
	BYTES(stride, 1, "write only one byte in this many of it"),
	COUNT(rounds, 1, MAX_COUNT, "times to make the blocks and free them (1)"),
	COUNT(churn, 0, MAX_COUNT, "random blocks to replace in between, over all threads"),
	BYTES(scratch, 1, "a buffer that each thread holds during a round"),
	{ "scratch-touch", FIELD(scratch_touch), AMOUNT, 0, MAX_BYTES, "BYTES|N%",
	  "how much of that is written (1)" },
	BYTES(pin, 1, "a block that is made after the first round's, and kept"),
	ONE_OF(free, "same|reverse|random|stripes|half|none",
	       "the order; stripes frees even ones, then odd; half keeps the odd"),
	COUNT(stripe, 1, MAX_COUNT, "blocks in a stripe (1)"),
	COUNT(keep, 2, MAX_COUNT, "one block in N, at random, is never freed"),
	COUNT(threads, 0, MAX_THREADS, "threads that share the blocks (0: the main one)"),
	ONE_OF(handoff, "none|ring|to-main|from-main",
	       "who frees: the maker, the next thread, main, or threads for main"),
	ONE_OF(life, "phase|round|parked", "threads end with the phase, each round, or never"),
	COUNT(pause, 0, 60000, "milliseconds of sleep after each round"),
	ONE_OF(trim, "never|end|rounds", "malloc_trim() after the phase, or each round too"),
	COUNT(idle, 1, 60, "seconds of sleep after the phase"),
	{ 0 }
};

/* clang-format on */

static void usage(void)
{
	puts("Usage: cliffs-workload NAME=VALUE... [then NAME=VALUE...]...\n"
	     "Runs phases of allocation, and prints the memory that they took.\n"
	     "Numbers may end in K, M or G, for powers of 1024. The default is the\n"
	     "first choice, or in brackets. No word carries over to the next phase.\n");
	for (const struct word *w = vocabulary; w->name; w++)
		printf("  %s=%s\n        %s\n", w->name, w->form, w->meaning);
	exit(0);
}

static void __attribute__((__noreturn__)) refuse(const struct word *word,
						 const char *value)
{
	errx(2, "%s=%s: expected %s=%s", word->name, value, word->name,
	     word->form);
}

/* Reads a number at *@rest, which lies within @value, and moves past it. */
static size_t number(const struct word *word, const char *value, char **rest)
{
	static const char units[] = "KMG";
	const char *unit;
	size_t n, shift = 0;

	if (!isdigit((unsigned char)**rest))
		refuse(word, value);
	n = strtoul(*rest, rest, 10);
	unit = memchr(units, toupper((unsigned char)**rest), strlen(units));
	if (unit) {
		shift = 10 * (unit - units + 1);
		++*rest;
	}
	if (n > word->max >> shift || n << shift < word->min)
		errx(2, "%s=%s: must be from %zu to %zu", word->name, value,
		     word->min, word->max);
	return n << shift;
}

static size_t choice(const struct word *word, const char *value)
{
	const char *at = word->form;

	for (size_t index = 0; *at; index++) {
		size_t length = strcspn(at, "|");

		if (length == strlen(value) && !strncasecmp(at, value, length))
			return index;
		at += length + !!at[length];
	}
	refuse(word, value);
}

/* Each item of the list gets an equal share of @sizes. */
static void draw_sizes(const struct word *word, char *value, size_t *sizes)
{
	size_t items = 1;
	uint64_t random = 1;
	char *rest = value;

	for (char *c = value; *c; c++)
		items += *c == ',';
	if (items > NR_SIZES)
		errx(2, "size= takes at most %d items", NR_SIZES);
	for (size_t item = 0; item < items; item++) {
		size_t low = number(word, value, &rest), high = low;

		if (!strncmp(rest, "..", 2)) {
			rest += 2;
			high = number(word, value, &rest);
		}
		if (*rest++ != (item + 1 < items ? ',' : 0))
			refuse(word, value);
		if (high < low)
			errx(2, "size=%s: a range must rise", value);
		for (size_t i = item; i < NR_SIZES; i += items) {
			double along = random_below(&random, 1 << 20) / 0x1p20;

			sizes[i] = low * pow((double)high / low, along) + 0.5;
		}
	}
}

static const struct word *look_up(const char *text)
{
	size_t length = strcspn(text, "=");

	if (!text[length])
		errx(2, "%s: expected NAME=VALUE or \"then\"; try --help",
		     text);
	for (const struct word *w = vocabulary; w->name; w++)
		if (length == strlen(w->name) &&
		    !strncasecmp(w->name, text, length))
			return w;
	errx(2, "%s: no such word; try --help", text);
}

static void set(struct phase *phase, const struct word *word, char *value)
{
	void *field = (char *)phase + word->offset;
	struct amount *amount = field;
	char *rest = value;

	switch (word->kind) {
	case SIZES:
		draw_sizes(word, value, field);
		return;
	case CHOICE:
		*(size_t *)field = choice(word, value);
		return;
	case NUMBER:
		*(size_t *)field = number(word, value, &rest);
		break;
	case AMOUNT:
		amount->value = number(word, value, &rest);
		amount->percent = *rest == '%';
		rest += amount->percent;
		if (amount->percent && amount->value > 100)
			errx(2, "%s=%s: must be at most 100%%", word->name,
			     value);
		break;
	}
	if (*rest)
		refuse(word, value);
}

static void set_defaults(struct phase *phase)
{
	for (size_t i = 0; i < NR_SIZES; i++)
		phase->sizes[i] = 64;
	phase->blocks = SIZE_MAX;
	phase->rounds = 1;
	phase->stripe = 1;
	phase->touch = (struct amount){ 100, true };
	phase->scratch_touch.value = 1;
}

/* A word that would do nothing is a mistake. */
static void complete(struct phase *p)
{
	size_t sum = 0;

	if (p->heap && p->blocks != SIZE_MAX)
		errx(2, "give heap= or blocks=, not both");
	if (!p->threads && (p->handoff || p->life))
		errx(2, "handoff= and life= need threads=");
	if (p->call != CALL_REALLOC && (p->from || p->step.value || p->grow))
		errx(2, "from=, step= and grow= need call=realloc");
	if (p->call != CALL_ALIGNED && p->align)
		errx(2, "align= needs call=aligned");
	if (p->align & (p->align - 1))
		errx(2, "align=%zu: must be a power of two", p->align);
	if (p->creep > MAX_BYTES / p->rounds)
		errx(2, "creep= times rounds= must be at most %lu", MAX_BYTES);

	for (size_t i = 0; i < NR_SIZES; i++)
		sum += p->sizes[i];
	if (p->blocks == SIZE_MAX)
		p->blocks = p->heap * NR_SIZES / sum ?: 1;
	if (p->blocks > MAX_COUNT)
		errx(2, "heap=%zu: more than %lu blocks", p->heap, MAX_COUNT);
	p->align = p->align ?: 64;
	p->from = p->from ?: 16;
	if (!p->step.value)
		p->step = (struct amount){ 100, true };
}

size_t parse_words(char **words, struct phase *phases)
{
	if (*words && !strcmp(*words, "--help"))
		usage();
	for (size_t n = 0; n < MAX_PHASES; n++) {
		uint64_t seen = 0;

		set_defaults(&phases[n]);
		for (; *words && strcasecmp(*words, "then"); words++) {
			const struct word *word = look_up(*words);
			uint64_t bit = 1ULL << (word - vocabulary);

			if (seen & bit)
				errx(2, "%s= comes twice in a phase",
				     word->name);
			seen |= bit;
			set(&phases[n], word, strchr(*words, '=') + 1);
		}
		if (!seen)
			errx(2, "phase %zu has no words; try --help", n + 1);
		complete(&phases[n]);
		if (!*words++)
			return n + 1;
	}
	errx(2, "more than %d phases", MAX_PHASES);
}

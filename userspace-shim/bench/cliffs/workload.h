/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A workload is a list of phases. words.c says what each field means. */
#ifndef CLIFFS_WORKLOAD_H
#define CLIFFS_WORKLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_PHASES 32
#define MAX_THREADS 1024
/* Sizes are drawn in advance, so that choosing one is a single load. */
#define NR_SIZES 1024

enum {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_ALIGNED,
	CALL_REALLOC
};
enum {
	GROW_TOGETHER,
	GROW_SINGLY
};
enum {
	AT_HEAD,
	AT_TAIL
};
enum {
	FREE_SAME,
	FREE_REVERSE,
	FREE_RANDOM,
	FREE_STRIPES,
	FREE_HALF,
	FREE_NONE
};
enum {
	HANDOFF_NONE,
	HANDOFF_RING,
	HANDOFF_TO_MAIN,
	HANDOFF_FROM_MAIN
};
enum {
	LIFE_PHASE,
	LIFE_ROUND,
	LIFE_PARKED
};
enum {
	TRIM_NEVER,
	TRIM_END,
	TRIM_ROUNDS
};

/* Bytes, or a percentage of some size. */
struct amount {
	size_t value;
	bool percent;
};

struct phase {
	size_t sizes[NR_SIZES];
	size_t creep, blocks, heap;
	size_t call, align, from, grow;
	struct amount step, touch, scratch_touch;
	size_t at, stride;
	size_t rounds, churn, scratch, pin;
	size_t free, stripe, keep;
	size_t threads, handoff, life;
	size_t pause, trim, idle;
};

/* Returns the number of phases, or exits with a message. */
size_t parse_words(char **words, struct phase *phases);

/* Below @bound, which must fit in 32 bits. */
static inline size_t random_below(uint64_t *state, size_t bound)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*state >> 32) * bound >> 32;
}

#endif

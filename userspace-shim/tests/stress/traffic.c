// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <ashlar/ashlar.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "traffic.h"

#define NR_SLOTS 8192
#define OBJECT_SIZE 88

/* The last byte of a block repeats the low byte of its size. */
struct block {
	struct block *self;
	size_t size;
	bool cached;
};

static struct block *slots[NR_SLOTS];
static struct ashlar_cache *cache;
static pthread_key_t farewell;

static size_t draw(unsigned short *state, size_t below)
{
	return nrand48(state) % below;
}

/* Mostly small, with a large block now and then. */
static size_t draw_size(unsigned short *state)
{
	size_t bound = 16UL << draw(state, draw(state, 32) ? 8 : 15);

	return sizeof(struct block) + 1 + draw(state, bound);
}

static struct block *stamp(struct block *block, size_t size, bool cached)
{
	if (block) {
		memset(block, size, size);
		*block = (struct block){ block, size, cached };
	}
	return block;
}

static void inspect(const struct block *block)
{
	if (block->self != block || ashlar_size(block) < block->size ||
	    ((const char *)block)[block->size - 1] != (char)block->size)
		errx(1, "the block at %p is damaged", block);
}

static void discard(struct block *block)
{
	if (!block)
		return;
	inspect(block);
	if (block->cached)
		ashlar_cache_free(cache, block);
	else
		ashlar_free(block);
}

static struct block *make(unsigned short *state)
{
	size_t size = draw_size(state);
	size_t align = draw(state, 16) ? 0 : 32 << draw(state, 10);

	if (!draw(state, 4))
		return stamp(ashlar_cache_alloc(cache, ASHLAR_GFP), OBJECT_SIZE,
			     true);
	return stamp(ashlar_alloc_aligned(size, align, ASHLAR_GFP), size,
		     false);
}

static struct block *resize(struct block *block, size_t size)
{
	if (!block || block->cached)
		return block;
	inspect(block);
	return stamp(ashlar_realloc(block, size, ASHLAR_GFP), size, false) ?:
		       block;
}

static struct block *swap(size_t slot, struct block *block)
{
	return __atomic_exchange_n(&slots[slot], block, __ATOMIC_ACQ_REL);
}

static void use_huge_block(unsigned short *state)
{
	size_t size = (33 + draw(state, 16)) << 20;
	char *p = ashlar_alloc(size, ASHLAR_GFP | ASHLAR_ZERO);

	if (!p)
		return;
	if (p[size - 1]++)
		errx(1, "the vmalloc block at %p is not zero", p);
	p = ashlar_realloc(p, size + (8 << 20), ASHLAR_GFP) ?: p;
	if (p[size - 1] != 1)
		errx(1, "the vmalloc block at %p is damaged", p);
	ashlar_free(p);
}

static void use_own_cache(unsigned short *state)
{
	struct ashlar_cache *own;
	void *objects[64];

	own = ashlar_cache_create("own", draw_size(state) % 2000 + 1, 0, NULL);
	if (!own)
		return;
	for (int i = 0; i < 64; i++)
		objects[i] = ashlar_cache_alloc(own, ASHLAR_GFP);
	for (int i = 0; i < 64; i++)
		ashlar_cache_free(own, objects[i]);
	if (ashlar_cache_destroy(own))
		errx(1, "an empty cache is busy");
}

static void use_arena(unsigned short *state)
{
	struct ashlar_strtab *table;
	struct ashlar_arena *arena;

	arena = ashlar_arena_create("own", draw(state, 2), ASHLAR_GFP);
	table = arena ? ashlar_strtab_create(arena) : NULL;
	for (int i = 0; table && i < 100; i++) {
		size_t size = draw_size(state);

		stamp(ashlar_arena_alloc(arena, size, 0), size, false);
		ashlar_intern(table, (char *)&size, sizeof(size));
	}
	ashlar_arena_destroy(arena);
}

static void do_something_rare(unsigned short *state)
{
	struct ashlar_stats stats;

	switch (draw(state, 8)) {
	case 0:
		ashlar_trim();
		break;
	case 1:
		use_huge_block(state);
		break;
	case 2 ... 3:
		use_own_cache(state);
		break;
	case 4 ... 5:
		use_arena(state);
		break;
	default:
		ashlar_read_stats(&stats);
	}
}

void traffic_trade(uint64_t seed, unsigned int steps)
{
	unsigned short state[3] = { seed >> 32, seed >> 16, seed };

	for (unsigned int step = 0; step < steps; step++) {
		size_t slot = draw(state, NR_SLOTS);
		/* Tides, so that whole slabs fill and empty. */
		bool ebb = step / NR_SLOTS % 2;
		struct block *block = NULL;

		if (!draw(state, 1000))
			do_something_rare(state);
		else if (!draw(state, 16))
			block = resize(swap(slot, NULL), draw_size(state));
		else if (!ebb)
			block = make(state);
		discard(swap(slot, block));
	}
}

/* Runs after the allocator has seen the thread off. */
static void trade_at_exit(void *trader)
{
	traffic_trade(~((struct trader *)trader)->seed, 20);
}

static void *run_trader(void *arg)
{
	struct trader *trader = arg;

	pthread_setspecific(farewell, trader);
	traffic_trade(trader->seed, trader->steps);
	return NULL;
}

void traffic_start(struct traffic *traffic, uint64_t seed, unsigned int steps)
{
	for (int i = 0; i < TRAFFIC_THREADS; i++) {
		struct trader *trader = &traffic->traders[i];

		trader->seed = seed * TRAFFIC_THREADS + i;
		trader->steps = i % 2 ? steps : 100;
		if (pthread_create(&trader->thread, NULL, run_trader, trader))
			errx(1, "cannot start a thread");
	}
}

void traffic_join(struct traffic *traffic)
{
	for (int i = 0; i < TRAFFIC_THREADS; i++)
		pthread_join(traffic->traders[i].thread, NULL);
}

void traffic_open(void)
{
	cache = ashlar_cache_create("traffic", OBJECT_SIZE, 0, NULL);
	if (!cache || pthread_key_create(&farewell, trade_at_exit))
		errx(1, "cannot set up");
}

void traffic_close(void)
{
	for (size_t slot = 0; slot < NR_SLOTS; slot++)
		discard(swap(slot, NULL));
	if (ashlar_cache_destroy(cache))
		errx(1, "the shared cache is busy, though all was freed");
}

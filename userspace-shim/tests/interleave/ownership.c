// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: ownership CALLS CALLS CALLS
 *
 * Checks the real ownership.c on one slab of three objects. From each of its
 * states, three CPUs make up to so many calls each, of their own choice:
 *
 *   t  take free objects     f  free one object
 *   d  disown slabs          F  free several, as one chain
 *   s  search a sparse slab  p  disown empty slabs
 */
#include <core/cpu/ownership.h>
#include <string.h>

#include "scheduler.h"

#define NR_OBJECTS 3
#define STRIDE 32
#define IN_SLAB (-1)

/* A search has a bin of its own, and so counts as one more holder. */
#define SEARCHER(cpu) (MAX_CPUS + (cpu))

unsigned long ashlar_secret = 0x5a5a5a5a5a5a5a5b;
const struct link ashlar_list_end;
bool ashlar_any_sparse;

static struct world {
	struct {
		struct pool pool;
		struct ashlar_slab slab;
		char objects[NR_OBJECTS][STRIDE];
	} shared;
	struct bin bins[2 * MAX_CPUS];
	/* The CPU that has each object, or IN_SLAB. */
	int holder[NR_OBJECTS];
	bool discarded;
} world;

static_assert(sizeof(world) <= MAX_WORLD);

static struct link *link_of(int object)
{
	return (struct link *)world.shared.objects[object];
}

/* NR_OBJECTS or more if @address is in none. */
static size_t object_at(const void *address)
{
	return ((uintptr_t)address - (uintptr_t)world.shared.objects) / STRIDE;
}

static int count_held(int holder)
{
	int count = 0;

	for (int i = 0; i < NR_OBJECTS; i++)
		count += world.holder[i] == holder;
	return count;
}

void ashlar_home_misuse(const char *mistake, const void *address)
{
	found(mistake);
}

void ashlar_slab_discard(struct ashlar_slab *slab, struct list_head *discarded)
{
	if (world.discarded)
		found("the slab is discarded twice");
	if (count_held(IN_SLAB) < NR_OBJECTS)
		found("the slab is discarded with a live object");
	world.discarded = true;
}

static void receive(int cpu, struct link *link)
{
	for (struct link *next; link != LIST_END; link = next) {
		size_t object = object_at(link);

		if (world.discarded || object >= NR_OBJECTS ||
		    world.holder[object] != IN_SLAB || !link_is_sealed(link))
			found("an object is handed out that is not free");
		world.holder[object] = cpu;
		next = link_next(link);
		link_clear(link);
	}
}

static void take(int cpu)
{
	receive(cpu, ashlar_slab_take(&world.bins[cpu]));
}

static void put(int cpu, unsigned int most)
{
	struct chain chain = { .first = LIST_END };

	for (int i = 0; i < NR_OBJECTS && chain.count < most; i++) {
		if (world.holder[i] != cpu)
			continue;
		world.holder[i] = IN_SLAB;
		link_set(link_of(i), chain.first);
		chain.first = link_of(i);
		chain.last = chain.last ?: chain.first;
		chain.count++;
	}
	if (chain.count)
		ashlar_slab_put(&world.bins[cpu], &world.shared.slab, &chain,
				NULL);
}

/* What shrink.c does, with a slab that turns out to have no free page. */
static void search(int searcher)
{
	struct bin *bin = &world.bins[searcher];

	if (!ashlar_slab_adopt(bin, &world.shared.pool.sparse))
		return;
	receive(searcher, ashlar_slab_collect(&world.shared.slab));
	put(searcher, NR_OBJECTS);
	ashlar_slabs_disown(bin, false, NULL);
}

static bool is_listed(void)
{
	return !list_empty(&world.shared.pool.shared) ||
	       !list_empty(&world.shared.pool.sparse);
}

static bool can_call(int cpu, char call)
{
	if (call == 's')
		return !list_empty(&world.shared.pool.sparse);
	if (call == 'f' || call == 'F')
		return count_held(cpu) > (call == 'F');
	return call == 't' || world.bins[cpu].owned_pages;
}

static void call(int cpu, char call)
{
	if (call == 't')
		take(cpu);
	else if (call == 's')
		search(SEARCHER(cpu));
	else if (call == 'd' || call == 'p')
		ashlar_slabs_disown(&world.bins[cpu], call == 'p', NULL);
	else
		put(cpu, call == 'f' ? 1 : NR_OBJECTS);
}

static bool is_shared(const void *address)
{
	return (uintptr_t)address - (uintptr_t)&world.shared <
	       sizeof(world.shared);
}

static void check_access(int cpu, const void *address)
{
	size_t object = object_at(address);

	if (world.discarded && address >= (void *)&world.shared.slab)
		found("the slab is touched after it was discarded");
	if (object < NR_OBJECTS && world.holder[object] != IN_SLAB)
		found("a live object is touched");
}

/* Every free object can be had again, and then the slab can be emptied. */
static void check_end(void)
{
	if (!world.discarded && count_held(IN_SLAB) == NR_OBJECTS &&
	    is_listed())
		found("an empty slab stays on the pool's list");
	for (int i = 0; !world.discarded && i < NR_OBJECTS * MAX_CPUS; i++)
		take(i % MAX_CPUS);
	if (!world.discarded && count_held(IN_SLAB))
		found("a free object is lost");

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		put(cpu, NR_OBJECTS);
		ashlar_slabs_disown(&world.bins[cpu], false, NULL);
		if (world.bins[cpu].owned_pages ||
		    world.bins[SEARCHER(cpu)].owned_pages)
			found("a bin miscounts its slabs");
	}
	if (!world.discarded || is_listed())
		found("the empty slab is never discarded");
}

static const struct start {
	const char *name;
	/* Who has each object, and CPU 0's calls after that. */
	const char *holders, *calls;
} starts[] = {
	{ "full", "012", "" },
	{ "full, two in one hand", "011", "" },
	{ "owned", "012", "f" },
	{ "owned, and the owner has one", "001", "f" },
	{ "shared", "012", "fd" },
	{ "sparse", "001", "Fd" },
};

static const char *set_up(size_t index)
{
	const struct start *start = &starts[index];
	struct ashlar_slab *slab = &world.shared.slab;
	struct pool *pool = &world.shared.pool;

	memset(&world, 0, sizeof(world));
	INIT_LIST_HEAD(&pool->shared);
	INIT_LIST_HEAD(&pool->sparse);
	/* Only a slab of several pages gets sparse. No address follows from this. */
	pool->stride = PAGE_SIZE;
	for (int i = 0; i < 2 * MAX_CPUS; i++) {
		INIT_LIST_HEAD(&world.bins[i].owned);
		world.bins[i].pool = pool;
		world.bins[i].shrinking = i >= SEARCHER(0);
	}
	slab->pool = pool;
	slab->base = world.shared.objects;
	slab->capacity = NR_OBJECTS;

	/* The slab lists no object, so this leaves it full. */
	ashlar_slab_own(&world.bins[0], slab);
	take(0);
	for (int i = 0; i < NR_OBJECTS; i++)
		world.holder[i] = start->holders[i] - '0';
	for (const char *next = start->calls; *next; next++)
		call(0, *next);
	return start->name;
}

const struct subject subject = {
	.world = &world,
	.world_size = sizeof(world),
	.calls = "tfFdsp",
	.can_call = can_call,
	.call = call,
	.is_shared = is_shared,
	.check_access = check_access,
	.check_end = check_end,
	.set_up = set_up,
	.nr_starts = ARRAY_SIZE(starts),
};

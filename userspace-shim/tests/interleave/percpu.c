// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Usage: percpu CALLS CALLS CALLS
 *
 * Checks the real percpu.c on the heap of CPU 0, which two others try to take.
 * Each makes up to so many calls, of its own choice:
 *
 *   CPU 0                               CPUs 1 and 2
 *   f  a fast path                      r  revoke
 *   s  a slow path, which attaches      z  seize, and destroy
 *   o  go offline
 */
#include <core/cpu/percpu.h>
#include <linux/spinlock.h>
#include <string.h>

#include "scheduler.h"

#define MAX_HEAPS 8
#define OWNER 0

enum heap_state {
	UNMADE,
	AT_REST,
	IN_USE,
	DESTROYED
};

static struct world {
	struct {
		struct ashlar_cpu cpu;
		spinlock_t lock;
		/* Touched in the middle of a heap's use, so that others get a turn. */
		int bin;
	} shared;
	u8 states[MAX_HEAPS];
} world;

static_assert(sizeof(world) <= MAX_WORLD);

/* Only their addresses matter. */
static struct heap heaps[MAX_HEAPS];

const struct link ashlar_list_end;
__thread void *ashlar_this_unit = &world.shared.cpu;

void *ashlar_unit_of(unsigned int cpu)
{
	return &world.shared.cpu;
}

/* The subject's one lock is static, so it is built to take this one instead. */
void world_lock(spinlock_t *lock)
{
	spin_lock(&world.shared.lock);
}

void world_unlock(spinlock_t *lock)
{
	spin_unlock(&world.shared.lock);
}

/* As in user space. The kernel waits until this holds, which is a special case. */
bool ashlar_home_sync_cpu(unsigned int cpu)
{
	return !READ_ONCE(world.shared.cpu.lock.held);
}

static void use(struct heap *heap, enum heap_state afterwards)
{
	u8 *state;

	if (!heap || heap == NO_HEAP)
		return;
	state = &world.states[heap - heaps];
	if (*state == IN_USE)
		found("a heap is used by two at once");
	if (*state != AT_REST)
		found("a heap is used after it was destroyed");
	*state = IN_USE;
	WRITE_ONCE(world.shared.bin, 0);
	*state = afterwards;
}

static struct heap *make_heap(void)
{
	u8 *state = memchr(world.states, UNMADE, MAX_HEAPS);

	if (!state)
		found("too many heaps for the model");
	*state = AT_REST;
	return &heaps[state - world.states];
}

/* As in heap_lock() and install_heap(), if it @attaches. */
static void enter_local_lock(bool attaches)
{
	struct ashlar_cpu *state = this_cpu_ptr(&ashlar_cpu);
	unsigned long flags;
	struct heap *heap;

	local_lock_irqsave(&ashlar_cpu.lock, flags);
	heap = this_heap();
	if (heap == NO_HEAP && attaches)
		heap = ashlar_cpu_attach(state, NULL) ?:
			       ashlar_cpu_attach(state, make_heap());
	use(heap, AT_REST);
	local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}

static bool can_call(int cpu, char call)
{
	return !!strchr("fso", call) == (cpu == OWNER);
}

/* Any address that is a CPU's own serves to name its sweeps. */
static void call(int cpu, char call)
{
	if (call == 'f' || call == 's')
		enter_local_lock(call == 's');
	if (call == 'r' || call == 'o')
		ashlar_cpu_revoke(&world.shared.cpu, &heaps[cpu]);
	if (call == 'z' || call == 'o')
		use(ashlar_cpu_seize(OWNER, &heaps[cpu], call == 'o'),
		    DESTROYED);
}

static bool is_shared(const void *address)
{
	return (uintptr_t)address - (uintptr_t)&world.shared <
	       sizeof(world.shared);
}

static void check_access(int cpu, const void *address)
{
}

/* Whatever heap there is can be taken from an idle CPU. */
static void check_end(void)
{
	call(1, 'r');
	call(1, 'z');
	if (memchr(world.states, AT_REST, MAX_HEAPS))
		found("a heap is lost");
}

static const struct start {
	const char *name, *calls;
} starts[] = {
	{ "no heap", "" },
	{ "attached", "s" },
	{ "revoked", "sr" },
};

static const char *set_up(size_t index)
{
	memset(&world, 0, sizeof(world));
	world.shared.cpu.heap = NO_HEAP;
	for (const char *next = starts[index].calls; *next; next++)
		call(OWNER, *next);
	return starts[index].name;
}

const struct subject subject = {
	.world = &world,
	.world_size = sizeof(world),
	.calls = "fsorz",
	.can_call = can_call,
	.call = call,
	.is_shared = is_shared,
	.check_access = check_access,
	.check_end = check_end,
	.set_up = set_up,
	.nr_starts = ARRAY_SIZE(starts),
};

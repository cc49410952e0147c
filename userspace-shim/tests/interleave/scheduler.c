// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The code under test is compiled with -fsanitize=thread, and this file takes
 * the place of the runtime: before each access to shared memory, plain or
 * atomic, the CPU stops. The search then tries each CPU in turn, depth first,
 * and goes back by restoring the world and that CPU's stack.
 *
 * A call's local state follows from the values that it has read. So a hash of
 * those, and of the world, tells a state that has been seen before.
 */
#include <linux/spinlock.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "scheduler.h"

#define MAX_STATES (1UL << 26)
#define MAX_DEPTH 512

struct cpu {
	int budget;
	/* The call in progress, or 0. */
	char call;
	u64 history;
	spinlock_t *awaited;
	ucontext_t context;
	char stack[4096] __aligned(16);
};

static struct cpu cpus[MAX_CPUS], *running;
static ucontext_t search_context;
static const char *bug_found;

static struct {
	int cpu;
	char call;
} path[MAX_DEPTH];
static int depth;

static u64 *seen;
static size_t nr_slots, nr_seen;

static u64 mix(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15 + 1;
	hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9;
	return hash ^ hash >> 29;
}

static void stop(void)
{
	swapcontext(&running->context, &search_context);
}

void found(const char *bug)
{
	/* A CPU's stack is too small for stdio. */
	bug_found = bug;
	if (running)
		stop();
	printf("bug: %s\nschedule, as the CPU of each step:", bug);
	for (int i = 0; i < depth; i++)
		printf(path[i].call ? " %d:%c" : " %d", path[i].cpu,
		       path[i].call);
	putchar('\n');
	exit(1);
}

/* Returns when it is this CPU's turn to make the access. */
static void await_turn(const void *address, size_t bytes_read)
{
	if (!running || !subject.is_shared(address))
		return;
	stop();
	subject.check_access(running - cpus, address);
	running->history = mix(running->history, (uintptr_t)address);
	for (size_t i = 0; i < bytes_read; i++)
		running->history = mix(running->history, ((u8 *)address)[i]);
}

#define PLAIN_HOOKS(size)                      \
	void __tsan_read##size(void *address)  \
	{                                      \
		await_turn(address, size);     \
	}                                      \
	void __tsan_write##size(void *address) \
	{                                      \
		await_turn(address, 0);        \
	}

PLAIN_HOOKS(1)
PLAIN_HOOKS(2)
PLAIN_HOOKS(4)
PLAIN_HOOKS(8)

#define ATOMIC_HOOKS(bits)                                                     \
	u##bits __tsan_atomic##bits##_load(typeof(u##bits) *word, int order)   \
	{                                                                      \
		await_turn(word, sizeof(*word));                               \
		return *word;                                                  \
	}                                                                      \
	void __tsan_atomic##bits##_store(typeof(u##bits) *word, u##bits value, \
					 int order)                            \
	{                                                                      \
		await_turn(word, 0);                                           \
		*word = value;                                                 \
	}

ATOMIC_HOOKS(8)
ATOMIC_HOOKS(32)
ATOMIC_HOOKS(64)

u32 __tsan_atomic32_exchange(u32 *word, u32 value, int order)
{
	u32 old = __tsan_atomic32_load(word, order);

	*word = value;
	return old;
}

bool __tsan_atomic32_compare_exchange_strong(u32 *word, u32 *expected,
					     u32 value, int order,
					     int failure_order)
{
	u32 old = __tsan_atomic32_load(word, order);
	bool equal = old == *expected;

	if (equal)
		*word = value;
	*expected = old;
	return equal;
}

void __tsan_atomic_signal_fence(int order)
{
}

void __tsan_init(void)
{
}

void spin_lock(spinlock_t *lock)
{
	if (running) {
		running->awaited = lock;
		await_turn(lock, 0);
		running->awaited = NULL;
	}
	lock->state.counter = 1;
}

void spin_unlock(spinlock_t *lock)
{
	await_turn(lock, 0);
	lock->state.counter = 0;
}

static void run_cpu(void)
{
	for (;;) {
		subject.call(running - cpus, running->call);
		running->call = 0;
		running->history = 0;
		stop();
	}
}

static bool remember(u64 *table, size_t slots, u64 hash)
{
	size_t slot = hash & (slots - 1);

	for (; table[slot]; slot = (slot + 1) & (slots - 1))
		if (table[slot] == hash)
			return false;
	table[slot] = hash;
	return true;
}

static void grow_table(void)
{
	size_t slots = nr_slots ? 2 * nr_slots : 1024;
	u64 *table = slots <= MAX_STATES ? calloc(slots, sizeof(u64)) : NULL;

	if (!table) {
		puts("too many states");
		exit(2);
	}
	for (size_t slot = 0; slot < nr_slots; slot++)
		if (seen[slot])
			remember(table, slots, seen[slot]);
	free(seen);
	seen = table;
	nr_slots = slots;
}

static bool is_new_state(void)
{
	const u64 *words = subject.world;
	u64 hash = 0;

	for (size_t i = 0; i < subject.world_size / sizeof(u64); i++)
		hash = mix(hash, words[i]);
	for (struct cpu *cpu = cpus; cpu < cpus + MAX_CPUS; cpu++)
		hash = mix(mix(hash, cpu->history),
			   cpu->budget << 8 | cpu->call);

	if (nr_seen >= nr_slots / 4 * 3)
		grow_table();
	if (!remember(seen, nr_slots, hash ?: 1))
		return false;
	nr_seen++;
	return true;
}

static void search(void);

/* Lets a CPU make one step, which starts @call if that is not 0. */
static void try_step(struct cpu *cpu, char call)
{
	struct cpu saved = *cpu;
	char world[MAX_WORLD];

	if (depth == MAX_DEPTH)
		found("a call does not end");
	memcpy(world, subject.world, subject.world_size);
	path[depth].cpu = cpu - cpus;
	path[depth++].call = call;
	if (call) {
		cpu->call = call;
		cpu->budget--;
	}

	running = cpu;
	swapcontext(&search_context, &cpu->context);
	running = NULL;
	if (bug_found)
		found(bug_found);
	search();

	depth--;
	memcpy(subject.world, world, subject.world_size);
	*cpu = saved;
}

static void search(void)
{
	bool busy = false, moved = false;

	if (!is_new_state())
		return;
	for (struct cpu *cpu = cpus; cpu < cpus + MAX_CPUS; cpu++) {
		busy |= !!cpu->call;
		if (cpu->call &&
		    !(cpu->awaited && cpu->awaited->state.counter)) {
			try_step(cpu, 0);
			moved = true;
		}
		for (const char *call = subject.calls; *call; call++)
			if (!cpu->call && cpu->budget &&
			    subject.can_call(cpu - cpus, *call))
				try_step(cpu, *call);
	}
	if (!busy)
		subject.check_end();
	else if (!moved)
		found("deadlock");
}

static void crashed(int signal)
{
	running = NULL;
	found("a wild pointer is followed");
}

static void catch_crashes(void)
{
	static char stack[1 << 16];
	stack_t alternate = { .ss_sp = stack, .ss_size = sizeof(stack) };
	struct sigaction action = { .sa_handler = crashed,
				    .sa_flags = SA_ONSTACK };

	sigaltstack(&alternate, NULL);
	sigaction(SIGSEGV, &action, NULL);
}

/* Tries all that CPU i can do in up to @budget[i] calls. Counts new states. */
static size_t explore(char **budget)
{
	size_t before = nr_seen;

	for (struct cpu *cpu = cpus; cpu < cpus + MAX_CPUS; cpu++) {
		*cpu = (struct cpu){ .budget = atoi(budget[cpu - cpus]) };
		getcontext(&cpu->context);
		cpu->context.uc_stack.ss_sp = cpu->stack;
		cpu->context.uc_stack.ss_size = sizeof(cpu->stack);
		makecontext(&cpu->context, run_cpu, 0);
	}
	search();
	return nr_seen - before;
}

/* The arguments are the number of calls for each CPU. */
int main(int argc, char **argv)
{
	if (argc != 1 + MAX_CPUS)
		return 2;
	catch_crashes();
	for (size_t start = 0; start < subject.nr_starts; start++) {
		printf("%s: ", subject.set_up(start));
		printf("%zu new states\n", explore(argv + 1));
	}
	return 0;
}

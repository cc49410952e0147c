// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Counts the calls of forked children, as an instrumentation runtime does. */
#include <ashlar/arena.h>
#include <signal.h>

#include "../../shim/kernel/os/syscall.h"

#define BUCKETS 1024
#define CHILDREN 4
#define TARGETS 20000

struct count {
	struct count *next;
	unsigned long target, calls;
};

/* Entries are only ever pushed, so two children may both add one target. */
static bool count_call(struct ashlar_arena *arena, struct count **table,
		       unsigned long target)
{
	struct count **head = &table[target % BUCKETS], *count;

	count = __atomic_load_n(head, __ATOMIC_ACQUIRE);
	while (count && count->target != target)
		count = count->next;
	if (!count) {
		count = ashlar_arena_zalloc(arena, sizeof(*count), 0);
		if (!count)
			return false;
		count->target = target;
		while (!__atomic_compare_exchange_n(head, &count->next, count,
						    false, __ATOMIC_RELEASE,
						    __ATOMIC_RELAXED))
			;
	}
	__atomic_fetch_add(&count->calls, 1, __ATOMIC_RELAXED);
	return true;
}

static void leave(int status)
{
	raw_syscall(SYS_exit_group, status, 0, 0, 0, 0, 0);
}

static void print(unsigned long number)
{
	char line[21], *end = line + sizeof(line), *p = end;

	*--p = '\n';
	do {
		*--p = '0' + number % 10;
	} while (number /= 10);
	raw_syscall(SYS_write, 1, (long)p, end - p, 0, 0, 0);
}

void _start(void);

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void)
{
	struct ashlar_arena *arena;
	struct count **table;
	unsigned long calls = 0;

	arena = ashlar_arena_create("calls", ASHLAR_ARENA_SHARED, ASHLAR_GFP);
	if (!arena)
		leave(1);
	table = ashlar_arena_zalloc_array(arena, BUCKETS, sizeof(*table), 0);
	if (!table)
		leave(1);

	for (int child = 0; child < CHILDREN; child++) {
		if (raw_syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0, 0))
			continue;
		for (unsigned long call = 0; call < 3 * TARGETS; call++) {
			if (!count_call(arena, table, call % TARGETS))
				leave(1);
		}
		leave(0);
	}
	while (raw_syscall(SYS_wait4, -1, 0, 0, 0, 0, 0) > 0)
		;

	for (int i = 0; i < BUCKETS; i++) {
		for (struct count *count = table[i]; count; count = count->next)
			calls += count->calls;
	}
	print(calls);
	leave(0);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * What only a real process shows of arenas: system calls, signals, fork and
 * address space. Runs the scenario that its argument names. It is linked with
 * libashlar.a, and again with libashlar-freestanding.a.
 */
#include <ashlar/ashlar.h>
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static const unsigned int kinds[] = { 0, ASHLAR_ARENA_CONCURRENT,
				      ASHLAR_ARENA_SHARED };

static void phase(size_t bytes)
{
	for (size_t done = 0; done < bytes; done += 1000)
		memset(take(1000), 1, 1000);
}

/* Runs @work in a traced child, and counts the system calls that it makes. */
static int system_calls_of(void (*prepare)(void), void (*work)(void))
{
	pid_t child = fork();
	int stops = 0, status;

	if (!child) {
		prepare();
		expect(!ptrace(PTRACE_TRACEME, 0, NULL, NULL));
		kill(getpid(), SIGSTOP);
		work();
		_exit(0);
	}
	while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) {
		expect(WSTOPSIG(status) == (stops++ ? SIGTRAP : SIGSTOP));
		ptrace(PTRACE_SYSCALL, child, NULL, NULL);
	}
	expect(status == 0);
	/* Two stops a call, one for the signal and one for the exit. */
	return (stops - 2) / 2;
}

static void nothing(void)
{
}

static void loop(void)
{
	for (int round = 0; round < 5; round++) {
		phase(8 * MIB);
		for (int inner = 0; inner < 200; inner++) {
			struct ashlar_mark mark = ashlar_arena_mark(arena);

			phase(inner % 50 ? 5000 : 3 * MIB);
			ashlar_arena_rewind(arena, mark);
		}
		ashlar_arena_reset(arena);
	}
}

static void loop_is_silent(void)
{
	for (int i = 0; i < 3; i++) {
		create(kinds[i]);
		expect(system_calls_of(nothing, loop) > 0);
		expect(system_calls_of(loop, loop) == 0);
	}
}

static void use_buffer(void)
{
	static char buffer[16 * MIB];

	for (int i = 0; i < 3; i++) {
		arena = ashlar_arena_create_in(buffer, sizeof(buffer),
					       kinds[i]);
		expect(arena);
		loop();
		expect(!ashlar_arena_alloc(arena, sizeof(buffer), 0));
		ashlar_arena_trim(arena);
		ashlar_arena_destroy(arena);
	}
}

static void buffer_is_silent(void)
{
	expect(system_calls_of(nothing, use_buffer) == 0);
}

static void take_many_gib(void)
{
	for (size_t done = 0; done < 12 * GIB; done += 60000)
		take(60000);
	expect(ashlar_arena_used(arena) >= 12 * GIB);
	expect(ashlar_arena_reserved(arena) < 16 * GIB);
}

static void many_gib(void)
{
	for (int i = 0; i < 3; i++) {
		create(kinds[i]);
		expect(system_calls_of(nothing, take_many_gib) < 400);
	}
}

static void peak_leaves_memory(void)
{
	for (int i = 1; i < 3; i++) {
		create(kinds[i]);
		phase(64 * MIB);
		expect(resident() > 64 * MIB);
		for (int round = 0; round < 16; round++) {
			ashlar_arena_reset(arena);
			phase(50000);
		}
		expect(ashlar_arena_reserved(arena) < MIB);
		expect(resident() < 16 * MIB);
	}
}

struct node {
	struct node *next;
	size_t owner, serial;
};

static void push(struct node **list, size_t owner, size_t size)
{
	struct node *node = take(size), *next = *list;

	*node = (struct node){ next, owner, next ? next->serial + 1 : 1 };
	__atomic_store_n(list, node, __ATOMIC_RELEASE);
}

/* Two owners of one node would have broken the list of one of them. */
static size_t length(const struct node *node, size_t owner)
{
	size_t count = node ? node->serial : 0;

	for (size_t left = count; left; left--, node = node->next)
		expect(node && node->owner == owner && node->serial == left);
	return count;
}

static struct node *from_handler;

static void on_alarm(int signal)
{
	push(&from_handler, signal, 5000);
}

/* The arena starts afresh so often that handlers interrupt its growth, too. */
static void signal_handlers(void)
{
	struct itimerval often = { { 0, 50 }, { 0, 50 } };
	size_t handled = 0;
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigprocmask(SIG_BLOCK, &alarm, NULL);
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	while (handled < 5000) {
		struct node *mine = NULL;

		create(ASHLAR_ARENA_CONCURRENT);
		from_handler = NULL;
		sigprocmask(SIG_UNBLOCK, &alarm, NULL);
		for (int i = 0; i < 5000; i++)
			push(&mine, 0, sizeof(*mine));
		sigprocmask(SIG_BLOCK, &alarm, NULL);
		expect(length(mine, 0) == 5000);
		handled += length(from_handler, SIGALRM);
	}
}

/* Each child allocates 5 GiB, and then reads what its elder sibling made. */
static void children_share(void)
{
	struct node **lists;

	create(ASHLAR_ARENA_SHARED);
	lists = ashlar_arena_zalloc_array(arena, 4, sizeof(*lists), 0);
	for (size_t child = 0; child < 4; child++) {
		if (fork())
			continue;
		for (int i = 0; i < 100000; i++)
			push(&lists[child], child, i % 20000 ? 24 : GIB);
		while (child && length(__atomic_load_n(&lists[child - 1],
						       __ATOMIC_ACQUIRE),
				       child - 1) < 100000)
			usleep(1000);
		ashlar_arena_destroy(arena);
		_exit(0);
	}
	reap();
	for (size_t child = 0; child < 4; child++)
		expect(length(lists[child], child) == 100000);
	expect(ashlar_arena_used(arena) > 20 * GIB);
}

static void killed_children(void)
{
	struct node **lists;

	create(ASHLAR_ARENA_SHARED);
	lists = ashlar_arena_zalloc_array(arena, 101, sizeof(*lists), 0);
	for (size_t i = 1; i <= 100; i++) {
		pid_t child = fork();

		while (!child) {
			push(&lists[i], i, sizeof(struct node));
			for (int j = 0; j < 200; j++)
				take(16);
		}
		while (!__atomic_load_n(&lists[i], __ATOMIC_ACQUIRE))
			usleep(100);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		push(&lists[0], 0, sizeof(struct node));
	}
	for (size_t i = 1; i <= 100; i++)
		expect(length(lists[i], i) > 0);
	expect(length(lists[0], 0) == 100);
}

static size_t exhaust(void)
{
	size_t total = 0;

	while (ashlar_arena_alloc(arena, 4000, 0))
		total += 4000;
	return total;
}

static void shared_limit(void)
{
	create(ASHLAR_ARENA_SHARED);
	expect(!ashlar_arena_set_limit(arena, 10 * MIB));
	if (!fork())
		_exit(exhaust() < 10 * MIB - 4000);
	reap();
	expect(!exhaust() && ashlar_arena_reserved(arena) <= 10 * MIB);
	ashlar_arena_reset(arena);
	expect(exhaust() > 9 * MIB);
}

static void shared_buffer(void)
{
	char *space = mmap(NULL, MIB, PROT_READ | PROT_WRITE,
			   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	arena = ashlar_arena_create_in(space, MIB, ASHLAR_ARENA_SHARED);
	expect(arena);
	if (!fork())
		_exit(!take(1000));
	reap();
	expect(ashlar_arena_used(arena) == 1000);
}

static void narrow_address_space(void)
{
	struct rlimit limit = { 400 * MIB, 400 * MIB };

	expect(!setrlimit(RLIMIT_AS, &limit));
	create(ASHLAR_ARENA_SHARED);
	expect(exhaust() > 100 * MIB);
	expect(!munmap(mmap(NULL, 150 * MIB, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		       150 * MIB));
	for (int i = 1; i >= 0; i--) {
		create(kinds[i]);
		expect(exhaust() > 300 * MIB);
		ashlar_arena_reset(arena);
		take(MIB);
	}
}

/* For ASHLAR_LIMIT=32M. */
static void process_limit(void)
{
	for (int round = 0; round < 4; round++) {
		size_t total;

		create(kinds[round % 2]);
		total = exhaust();
		expect(errno == ENOMEM && total > 24 * MIB && total < 32 * MIB);
	}
}

static void errors_have_causes(void)
{
	expect(!ashlar_arena_create("a", 64, ASHLAR_GFP) && errno == EINVAL);
	create(0);
	expect(!ashlar_arena_alloc(arena, SIZE_MAX, 0) && errno == ENOMEM);
	expect(!ashlar_arena_alloc(arena, 1, 24) && errno == EINVAL);
	expect(!ashlar_arena_alloc_array(arena, SIZE_MAX, 9, 0) &&
	       errno == ENOMEM);
	expect(!ashlar_intern(ashlar_strtab_create(arena), "", 4 * GIB) &&
	       errno == EOVERFLOW);
	create(ASHLAR_ARENA_SHARED);
	expect(ashlar_arena_add_cleanup(arena, free, NULL) == -EINVAL);
}

static void stale_mark(void)
{
	struct ashlar_mark mark;

	create(0);
	take(100);
	mark = ashlar_arena_mark(arena);
	ashlar_arena_reset(arena);
	ashlar_arena_trim(arena);
	ashlar_arena_rewind(arena, mark);
}

/* Equal tables in equal places can only differ by their seeds. */
static void seeds_differ(void)
{
	static char buffer[1024], first[sizeof(buffer)];

	for (int i = 0; i < 2; i++) {
		memcpy(first, buffer, sizeof(buffer));
		arena = ashlar_arena_create_in(buffer, sizeof(buffer), 0);
		expect(ashlar_intern(ashlar_strtab_create(arena), "a", 1));
		ashlar_arena_destroy(arena);
	}
	expect(memcmp(first, buffer, sizeof(buffer)));
}

/* The last growth is to 2,048 pages of buckets: no call may touch them all. */
static void intern_in_steps(void)
{
	struct ashlar_strtab *table;
	struct rusage before, after;

	expect(!prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	create(0);
	table = ashlar_strtab_create(arena);
	for (uint32_t i = 0; i < 300000; i += 4) {
		getrusage(RUSAGE_SELF, &before);
		for (uint32_t name = i; name < i + 4; name++)
			expect(ashlar_intern(table, (char *)&name,
					     sizeof(name)));
		getrusage(RUSAGE_SELF, &after);
		expect(after.ru_minflt - before.ru_minflt < 40);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "loop", loop_is_silent },
		{ "buffer", buffer_is_silent },
		{ "many-gib", many_gib },
		{ "peak", peak_leaves_memory },
		{ "signals", signal_handlers },
		{ "children", children_share },
		{ "killed", killed_children },
		{ "shared-limit", shared_limit },
		{ "shared-buffer", shared_buffer },
		{ "narrow", narrow_address_space },
		{ "process-limit", process_limit },
		{ "errors", errors_have_causes },
		{ "stale-mark", stale_mark },
		{ "seeds", seeds_differ },
		{ "steps", intern_in_steps },
		{},
	};

	return run_scenario(scenarios, argc, argv);
}

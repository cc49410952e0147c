// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What only a process has: locks that sleep, fork, and limits on mappings. */
#include <ashlar/ashlar.h>
#include <core/cpu/heap.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../kunit/support.h"

/* A child that hangs is a failure, and must not hold up the rest. */
#define CHILD_SECONDS 120

static void expect_in_child(struct kunit *test, bool (*fn)(void *), void *arg)
{
	pid_t child = fork();
	int status = -1;

	if (!child) {
		alarm(CHILD_SECONDS);
		_exit(!fn(arg));
	}
	waitpid(child, &status, 0);
	KUNIT_EXPECT_EQ(test, status, 0);
}

static DEFINE_SPINLOCK(contested_lock);
static atomic_t contestants;
/* Equal whenever the lock is free. */
static unsigned int entered, left;

static void hold_lock(unsigned int microseconds)
{
	spin_lock(&contested_lock);
	entered++;
	atomic_inc(&contestants);
	usleep(microseconds);
	left++;
	spin_unlock(&contested_lock);
}

static void contend(unsigned int cpu, void *unused)
{
	for (int i = 0; i < 20; i++)
		hold_lock(1000);
}

static bool both_get_through(void *test)
{
	unsigned int before = left;

	support_run_on_all(test, contend, NULL);
	return left - before == 20 * SUPPORT_CPUS;
}

static void a_waiter_that_sleeps_is_woken(struct kunit *test)
{
	expect_in_child(test, both_get_through, test);
}

static bool lock_is_free_and_data_whole(void *unused)
{
	hold_lock(0);
	return entered == left;
}

static void fork_against_holder(unsigned int cpu, void *test)
{
	if (cpu) {
		contend(cpu, NULL);
		return;
	}
	while (!atomic_read(&contestants))
		cond_resched();
	expect_in_child(test, lock_is_free_and_data_whole, NULL);
}

static void fork_waits_for_a_lock_s_holder(struct kunit *test)
{
	atomic_set(&contestants, 0);
	support_run_on_all(test, fork_against_holder, test);
}

/* Returns whether allocation failed in the end, and frees all. */
static bool exhaust(size_t size)
{
	void **list = NULL, **block;
	size_t total = 0;

	while (total < SZ_1G && (block = ashlar_alloc(size, ASHLAR_GFP))) {
		*block = list;
		list = block;
		total += size;
	}
	while ((block = list)) {
		list = *block;
		ashlar_free(block);
	}
	return total < SZ_1G;
}

static bool refusals_cost_nothing(void *unused)
{
	struct rlimit old, none;
	bool refused;
	size_t held;

	/* So that each CPU that this thread can be on has its heap. */
	for (int i = 0; i < 64; i++)
		ashlar_free(ashlar_alloc(1, ASHLAR_GFP));
	ashlar_trim();
	held = support_stats().held;

	getrlimit(RLIMIT_AS, &old);
	none = (struct rlimit){ .rlim_max = old.rlim_max };
	setrlimit(RLIMIT_AS, &none);
	refused = exhaust(SZ_1M) && exhaust(SZ_64M) && exhaust(30000);
	setrlimit(RLIMIT_AS, &old);

	ashlar_trim();
	return refused && support_stats().held == held;
}

/* qemu-user accepts the limit and forgets it. */
static bool address_space_can_be_limited(void)
{
	struct rlimit old, lower, seen;

	getrlimit(RLIMIT_AS, &old);
	lower = (struct rlimit){ old.rlim_cur - 1, old.rlim_max };
	setrlimit(RLIMIT_AS, &lower);
	getrlimit(RLIMIT_AS, &seen);
	setrlimit(RLIMIT_AS, &old);
	return seen.rlim_cur == lower.rlim_cur;
}

static void what_the_system_refuses_is_not_charged(struct kunit *test)
{
	if (!address_space_can_be_limited())
		kunit_skip(test, "this system ignores RLIMIT_AS");
	expect_in_child(test, refusals_cost_nothing, NULL);
}

static bool fill_megabyte(void *arena)
{
	void *p = ashlar_arena_alloc(arena, SZ_1M, 0);

	return p && memset(p, 7, SZ_1M);
}

/* qemu-user only pretends to. */
static bool system_removes_shared_pages(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	bool removed;

	*page = 1;
	madvise(page, 1, MADV_REMOVE);
	removed = !*page;
	munmap(page, 1);
	return removed;
}

static void a_shared_arena_keeps_a_child_s_work(struct kunit *test)
{
	struct ashlar_arena *arena;
	char *first;

	arena = ashlar_arena_create("shared", ASHLAR_ARENA_SHARED, ASHLAR_GFP);
	KUNIT_ASSERT_NOT_NULL(test, arena);
	first = ashlar_arena_alloc(arena, 16, 0);
	expect_in_child(test, fill_megabyte, arena);
	KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), 16 + SZ_1M);
	KUNIT_EXPECT_NULL(test, memchr_inv(first + 16, 7, SZ_1M));

	ashlar_arena_reset(arena);
	KUNIT_EXPECT_GE(test, ashlar_arena_reserved(arena), SZ_1M);
	KUNIT_EXPECT_GE(test, ashlar_arena_trim(arena), SZ_1M - SZ_64K);
	if (system_removes_shared_pages())
		KUNIT_EXPECT_EQ(test, first[SZ_512K], 0);
	ashlar_arena_destroy(arena);
}

static void churn_cache(unsigned int cpu, void *cache)
{
	ashlar_cache_free(cache, ashlar_cache_alloc(cache, ASHLAR_GFP));
}

static void an_exited_thread_s_heap_goes_in_a_trim(struct kunit *test)
{
	struct ashlar_cache *cache = ashlar_cache_create("left", 64, 0, NULL);
	size_t held;

	ashlar_trim();
	held = support_stats().held;
	KUNIT_EXPECT_EQ(test, ashlar_heaps_count_idle(), 0);
	support_run_on(test, 0, churn_cache, cache);
	KUNIT_EXPECT_GT(test, ashlar_heaps_count_idle(), 0);
	ashlar_trim();
	KUNIT_EXPECT_EQ(test, ashlar_heaps_count_idle(), 0);
	KUNIT_EXPECT_EQ(test, support_stats().held, held);
	KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(cache), 0);
}

struct bystander {
	struct kunit *test;
	struct ashlar_cache *cache;
	/* It is inside its local lock at the fork, as in a call of the cache. */
	bool busy;
	pthread_barrier_t barrier;
};

static bool cache_goes(void *arg)
{
	struct bystander *bystander = arg;
	size_t held = support_stats().held;

	if (ashlar_cache_destroy(bystander->cache) ||
	    support_usage("forked").name)
		return false;
	/* A heap that was in use may be half updated, and so must stay. */
	ashlar_trim();
	return !!ashlar_heaps_count_idle() == bystander->busy &&
	       (bystander->busy || support_stats().held < held);
}

static void fork_beside_user(unsigned int cpu, void *arg)
{
	struct bystander *bystander = arg;
	bool locks = cpu && bystander->busy;
	unsigned long flags = 0;

	churn_cache(cpu, bystander->cache);
	if (locks)
		local_lock_irqsave(&ashlar_cpu.lock, flags);
	pthread_barrier_wait(&bystander->barrier);
	if (!cpu)
		expect_in_child(bystander->test, cache_goes, bystander);
	pthread_barrier_wait(&bystander->barrier);
	if (locks)
		local_unlock_irqrestore(&ashlar_cpu.lock, flags);
}

static void a_child_can_destroy_a_cache_that_others_used(struct kunit *test)
{
	for (int busy = 0; busy < 2; busy++) {
		struct bystander bystander = { .test = test, .busy = busy };

		bystander.cache = ashlar_cache_create("forked", 64, 0, NULL);
		pthread_barrier_init(&bystander.barrier, NULL, SUPPORT_CPUS);
		support_run_on_all(test, fork_beside_user, &bystander);
		pthread_barrier_destroy(&bystander.barrier);
		KUNIT_EXPECT_EQ(test, ashlar_cache_destroy(bystander.cache), 0);
	}
}

static struct kunit_case process_cases[] = {
	KUNIT_CASE(a_waiter_that_sleeps_is_woken),
	KUNIT_CASE(fork_waits_for_a_lock_s_holder),
	KUNIT_CASE(what_the_system_refuses_is_not_charged),
	KUNIT_CASE(a_shared_arena_keeps_a_child_s_work),
	KUNIT_CASE(an_exited_thread_s_heap_goes_in_a_trim),
	KUNIT_CASE(a_child_can_destroy_a_cache_that_others_used),
	{}
};

SUPPORT_SUITE("shim-process", process_cases);

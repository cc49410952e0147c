/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the suites need and KUnit does not have. */
#ifndef ASHLAR_KUNIT_SUPPORT_H
#define ASHLAR_KUNIT_SUPPORT_H

#include <ashlar/alloc.h>
#include <ashlar/stats.h>
#include <kunit/test.h>
#include <linux/completion.h>
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/string.h>

#define SUPPORT_CPUS 2

#define SUPPORT_SUITE(suite_name, cases)            \
	static struct kunit_suite cases##_suite = { \
		.name = suite_name,                 \
		.test_cases = cases,                \
	};                                          \
	kunit_test_suite(cases##_suite);            \
	MODULE_DESCRIPTION("Tests of " suite_name); \
	MODULE_INFO(import_ns, "ASHLAR_TESTS");     \
	MODULE_LICENSE("Dual MIT/GPL")

/* Workers share a CPU if they must. A case that cannot have that starts so. */
static inline void support_need_cpus(struct kunit *test)
{
	if (num_online_cpus() < SUPPORT_CPUS)
		kunit_skip(test, "needs two CPUs");
}

struct support_worker {
	void (*fn)(unsigned int cpu, void *arg);
	void *arg;
	unsigned int cpu;
	struct completion done;
};

static inline int support_work(void *data)
{
	struct support_worker *worker = data;

	worker->fn(worker->cpu, worker->arg);
	kthread_complete_and_exit(&worker->done, 0);
}

static inline void support_start(struct kunit *test,
				 struct support_worker *worker)
{
	struct task_struct *task;

	init_completion(&worker->done);
	task = kthread_create(support_work, worker, "ashlar-test");
	KUNIT_ASSERT_FALSE(test, IS_ERR(task));
	kthread_bind(task, worker->cpu % num_online_cpus());
	wake_up_process(task);
}

/*
 * Runs @fn on one CPU and waits for it. In user space that is a new thread,
 * which then goes offline. @fn may use KUNIT_EXPECT but not KUNIT_ASSERT.
 */
static inline void support_run_on(struct kunit *test, unsigned int cpu,
				  void (*fn)(unsigned int cpu, void *arg),
				  void *arg)
{
	struct support_worker worker = { .fn = fn, .arg = arg, .cpu = cpu };

	support_start(test, &worker);
	wait_for_completion(&worker.done);
}

/* The same on SUPPORT_CPUS at once. Busy waits need a cond_resched(). */
static inline void support_run_on_all(struct kunit *test,
				      void (*fn)(unsigned int cpu, void *arg),
				      void *arg)
{
	struct support_worker workers[SUPPORT_CPUS];

	for (unsigned int cpu = 0; cpu < SUPPORT_CPUS; cpu++) {
		workers[cpu] = (struct support_worker){ .fn = fn,
							.arg = arg,
							.cpu = cpu };
		support_start(test, &workers[cpu]);
	}
	for (unsigned int cpu = 0; cpu < SUPPORT_CPUS; cpu++)
		wait_for_completion(&workers[cpu].done);
}

/* Repeatable random numbers, by Steele, Lea and Flood's SplitMix64. */
static inline u64 support_random(u64 *state)
{
	u64 bits = *state += 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
	return bits ^ bits >> 31;
}

static inline struct ashlar_stats support_stats(void)
{
	struct ashlar_stats stats;

	ashlar_read_stats(&stats);
	return stats;
}

static inline size_t support_held_after_trim(void)
{
	ashlar_trim();
	return support_stats().held;
}

struct support_query {
	const char *name;
	struct ashlar_usage sum;
};

static inline void support_add_usage(const struct ashlar_usage *usage,
				     void *data)
{
	struct support_query *query = data;

	if (strcmp(usage->name, query->name))
		return;
	query->sum.name = query->name;
	query->sum.kind = usage->kind;
	query->sum.object_size = usage->object_size;
	query->sum.objects += usage->objects;
	query->sum.capacity += usage->capacity;
	query->sum.slabs += usage->slabs;
	query->sum.used += usage->used;
	query->sum.reserved += usage->reserved;
}

/* The sum of the statistics' lines with this name; ->name is NULL if none. */
static inline struct ashlar_usage support_usage(const char *name)
{
	struct support_query query = { .name = name };

	ashlar_for_each_usage(support_add_usage, &query);
	return query.sum;
}

#endif /* ASHLAR_KUNIT_SUPPORT_H */

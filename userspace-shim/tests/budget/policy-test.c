// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The budget's policy against a fake clock. A model of make runs jobs that grow as
 * compilers do, and that stand still while they are held.
 *
 * Usage: policy-test CASE, or policy-test --list.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../tools/budget/policy.h"
#include "../../tools/common/text.h"

#define MIB (UINT64_C(1) << 20)
#define TICK (20 * POLICY_MILLISECOND)
#define TICKS(seconds) ((seconds) * (int)(POLICY_SECOND / TICK))
#define NR_JOBS 128
#define WIDTH 64
#define NR_SEEDS 16

#define expect(condition)                                           \
	do {                                                        \
		if (!(condition))                                   \
			die("line %d, seed %u: %s", __LINE__, seed, \
			    #condition);                            \
	} while (0)

enum mix {
	EQUAL,
	GIANTS,
	GIANT_LAST,
	LATE_SPIKE,
	NR_MIXES
};

struct task {
	uint64_t size;
	int length, grows_from, grows_until, done; /* in ticks */
	struct job job;
	bool running;
};

struct outcome {
	uint64_t peak, peak_of_sizes;
	int ticks, waits;
	bool passed_unsurprised; /* it passed the budget, and no job was a record */
};

static struct task tasks[NR_JOBS];
static unsigned int seed, random_state;

static int between(int low, int high)
{
	return low + rand_r(&random_state) % (high - low + 1);
}

/* Returns a budget that the mix does not fit at full width. */
static uint64_t make_mix(enum mix mix)
{
	random_state = seed;
	for (int i = 0; i < NR_JOBS; i++) {
		struct task *task = &tasks[i];
		bool giant = mix == GIANT_LAST ?
				     i == NR_JOBS - 1 :
				     mix != EQUAL && !between(0, 15);

		task->size = (giant	   ? between(1500, 2500) :
			      mix == EQUAL ? 300 :
					     between(100, 300)) *
			     MIB;
		task->length = between(TICKS(1), TICKS(2)) * (1 + giant);
		task->grows_from = mix == LATE_SPIKE ? task->length * 3 / 4 : 0;
		task->grows_until = task->length * 7 / 8;
	}
	return between(5000, 7000) * MIB;
}

static uint64_t memory_of(const struct task *task)
{
	int span = task->grows_until - task->grows_from;
	int grown = MIN(MAX(task->done - task->grows_from, 0), span);

	return MIB + (task->size - MIB) * grown / span;
}

/* A @budget of 0 is none. */
static struct outcome build(int width, uint64_t budget, bool with_history)
{
	struct policy policy = { .budget = budget };
	struct program_sizes compiler = {};
	struct outcome outcome = {};
	uint64_t largest_ended = 0;
	int started = 0, alive = 0;

	for (; started < NR_JOBS || alive; outcome.ticks++) {
		uint64_t total = 0, sizes = 0, largest = 0;

		expect(outcome.ticks < TICKS(1000));
		for (; started < NR_JOBS && alive < width; started++, alive++) {
			struct task *task = &tasks[started];

			task->job = (struct job){
				.program = &compiler,
				.last_time = with_history ? task->size : 0,
				.order = started,
				.memory = MIB,
			};
			task->done = 0;
			task->running = true;
			policy_add(&policy, &task->job);
		}
		if (budget)
			policy_decide(&policy, TICK);
		for (struct task *task = tasks; task < tasks + started;
		     task++) {
			if (!task->running)
				continue;
			outcome.waits += task->job.held;
			task->done += !task->job.held;
			task->job.memory = memory_of(task);
			total += task->job.memory;
			sizes += task->size;
			largest = MAX(largest, task->job.memory);
			if (task->done < task->length)
				continue;
			policy_remove(&policy, &task->job);
			largest_ended = MAX(largest_ended, task->size);
			task->running = false;
			alive--;
		}
		if (total > budget && outcome.peak <= budget)
			outcome.passed_unsurprised = largest < largest_ended;
		outcome.peak = MAX(outcome.peak, total);
		outcome.peak_of_sizes = MAX(outcome.peak_of_sizes, sizes);
	}
	free(policy.jobs);
	return outcome;
}

/* A -j fits if the peaks of the jobs that overlap do. */
static int best_fixed_time(uint64_t budget)
{
	int best = TICKS(1000);

	for (int width = 1; width <= WIDTH; width++) {
		struct outcome fixed = build(width, 0, false);

		if (fixed.peak_of_sizes <= budget)
			best = MIN(best, fixed.ticks);
	}
	return best;
}

static void mixes_with_history(void)
{
	for (seed = 0; seed < NR_SEEDS; seed++) {
		enum mix mix = seed % NR_MIXES;
		uint64_t budget = make_mix(mix);
		struct outcome outcome = build(WIDTH, budget, true);
		double ratio = (double)outcome.ticks / best_fixed_time(budget);

		printf("mix %d: %.2f of the best fixed time\n", mix, ratio);
		expect(outcome.peak <= budget);
		expect(ratio <= (mix == EQUAL ? 1.05 : 0.95));
	}
}

static void mixes_without_history(void)
{
	for (seed = 0; seed < NR_SEEDS; seed++) {
		enum mix mix = seed % NR_MIXES;
		uint64_t budget = make_mix(mix);
		struct outcome outcome = build(WIDTH, budget, false);
		double ratio = (double)outcome.ticks / best_fixed_time(budget);

		printf("mix %d: %.2f of the best fixed time\n", mix, ratio);
		expect(!outcome.passed_unsurprised);
		expect(mix != EQUAL || outcome.peak <= budget);
		expect(ratio <= (mix == EQUAL ? 1.25 : 3));
	}
}

static void ample_budget_holds_nothing(void)
{
	for (seed = 0; seed < NR_SEEDS; seed++) {
		enum mix mix = seed % NR_MIXES;
		struct outcome unlimited;

		make_mix(mix);
		unlimited = build(WIDTH, 0, false);
		expect(!build(WIDTH, unlimited.peak_of_sizes * 21 / 20, true)
				.waits);
		expect(!build(WIDTH, unlimited.peak_of_sizes * 4, false).waits);
	}
}

/* The cases below place a few jobs by hand, in a budget of 1000 MiB. */
static struct policy scene = { .budget = 1000 * MIB };
static struct program_sizes programs[NR_JOBS];

static struct job *arrive(uint64_t last_time)
{
	static uint32_t count;
	struct job *job = &tasks[count].job;

	*job = (struct job){ .program = &programs[count],
			     .last_time = last_time * MIB,
			     .order = count };
	count++;
	policy_add(&scene, job);
	policy_decide(&scene, 0);
	return job;
}

static void pass(int ticks)
{
	while (ticks--)
		policy_decide(&scene, TICK);
}

static void finish(struct job *job)
{
	policy_remove(&scene, job);
	policy_decide(&scene, 0);
}

static void giant_is_not_overtaken(void)
{
	struct job *first = arrive(400), *giant = arrive(800);
	struct job *later = arrive(100), *tiny = arrive(1);

	expect(!first->held && giant->held && later->held && !tiny->held);
	finish(first);
	expect(!giant->held && !later->held);
}

static void oversized_job_runs_alone(void)
{
	struct job *first = arrive(100), *oversized = arrive(3000);
	struct job *later = arrive(100);

	expect(oversized->held && later->held);
	finish(first);
	pass(TICKS(5));
	expect(!oversized->held && later->held);
	finish(oversized);
	expect(!later->held);
}

static void oversized_job_does_not_serialize_the_rest(void)
{
	struct job *jobs[4];

	for (int i = 0; i < 4; i++) {
		programs[i] = (struct program_sizes){ .largest = 3000 * MIB,
						      .settled = 3000 * MIB,
						      .sum = 10000 * MIB,
						      .count = 100 };
		jobs[i] = arrive(0);
	}
	expect(!jobs[2]->held && jobs[3]->held);
}

static void parent_works_until_its_child_is_held(void)
{
	struct job *parent = arrive(700), *next = arrive(700),
		   *child = arrive(1);

	child->parent = parent;
	parent->memory = 700 * MIB;
	pass(TICKS(5));
	expect(next->held);
	next->parent = child;
	pass(1);
	expect(!next->held);
}

static void quick_jobs_get_more_headroom(void)
{
	struct job *first = arrive(500), *next = arrive(965);
	struct job *last = arrive(10);

	next->memory = 15 * MIB;
	pass(1);
	finish(first);
	expect(!next->held && last->held);
}

static void stale_history_gives_way(void)
{
	struct job *honest = arrive(500), *grown = arrive(100);

	grown->memory = 495 * MIB;
	pass(1);
	expect(!honest->held && grown->held);
	finish(honest);
	expect(!grown->held);
}

static void expect_patience(enum activity activity, int seconds)
{
	struct job *running = arrive(700), *next = arrive(700);
	struct job *last = arrive(700);

	running->activity = activity;
	running->memory = 700 * MIB;
	pass(TICKS(seconds) - 1);
	expect(next->held);
	pass(2);
	expect(!running->held && !next->held && last->held);
}

static void blocked_job_gets_a_second(void)
{
	expect_patience(ACTIVITY_BLOCKED, 1);
}

static void sleeping_job_gets_ten_seconds(void)
{
	expect_patience(ACTIVITY_SLEEPING, 10);
}

static void spinning_job_gets_a_minute(void)
{
	expect_patience(ACTIVITY_BUSY, 60);
}

static void growing_job_is_no_stall(void)
{
	struct job *link = arrive(900), *next = arrive(700);

	for (int i = 0; i < 20; i++) {
		link->memory += 10 * MIB;
		pass(TICKS(30));
	}
	expect(next->held);
}

/* A script that polls starts one small process after another. */
static void polling_is_no_progress(void)
{
	struct job *waiter = arrive(700), *next = arrive(700);

	waiter->activity = ACTIVITY_BLOCKED;
	for (int i = 0; i < 11; i++) {
		struct job *sleeper = arrive(0);

		sleeper->activity = ACTIVITY_SLEEPING;
		pass(TICKS(1));
		finish(sleeper);
	}
	expect(!next->held);
}

static void build_tool_pauses(void)
{
	struct job *make = arrive(0), *jobs[4];

	for (int i = 0; i < 4; i++) {
		jobs[i] = arrive(700);
		jobs[i]->parent = make;
		jobs[i]->starter = make;
		jobs[i]->activity = ACTIVITY_BLOCKED;
		pass(1);
		expect(make->paused == (i >= 2));
	}
	/* The running job may be writing to it, so it goes on before any held job. */
	pass(TICKS(1) * 3 / 4);
	expect(!make->paused && jobs[1]->held);
	finish(jobs[0]);
	expect(make->paused);
	finish(jobs[1]);
	expect(!make->paused);
}

static void nested_tools_share_a_queue(void)
{
	struct job *top = arrive(0), *one = arrive(0), *other = arrive(0);

	one->starter = top;
	other->starter = top;
	arrive(700);
	arrive(700)->starter = one;
	arrive(700)->starter = other;
	pass(1);
	expect(top->paused && !one->paused && !other->paused);
}

#define CASE(name) { #name, name }

static const struct {
	const char *name;
	void (*run)(void);
} cases[] = {
	CASE(mixes_with_history),
	CASE(mixes_without_history),
	CASE(ample_budget_holds_nothing),
	CASE(giant_is_not_overtaken),
	CASE(oversized_job_runs_alone),
	CASE(oversized_job_does_not_serialize_the_rest),
	CASE(parent_works_until_its_child_is_held),
	CASE(quick_jobs_get_more_headroom),
	CASE(stale_history_gives_way),
	CASE(blocked_job_gets_a_second),
	CASE(sleeping_job_gets_ten_seconds),
	CASE(spinning_job_gets_a_minute),
	CASE(growing_job_is_no_stall),
	CASE(polling_is_no_progress),
	CASE(build_tool_pauses),
	CASE(nested_tools_share_a_queue),
};

int main(int argc, char **argv)
{
	bool listing = argc == 2 && !strcmp(argv[1], "--list");

	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases);
	     i++) {
		if (listing) {
			puts(cases[i].name);
		} else if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return !listing;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Decides which jobs may run inside a memory budget.
 *
 * A held job keeps what it has, so a job is best held at its start. It is expected
 * to take what it took last time, and starts once that fits beside what the running
 * jobs have yet to take. Jobs start in the order in which they came, so none starts
 * later than under a fixed -j whose peaks fit.
 *
 * A job with no history is expected to be of its program's usual size in this build,
 * but starts only if it could become the largest. Once past the usual size, it is
 * expected to be the largest, and waits if that no longer fits. So one giant does not
 * make every later job claim a giant's share.
 *
 * A job that grows past all that is known is an explorer. At the start of a build
 * with no history, all are. If they grew side by side until memory was full, none
 * could finish. So as much again as the explorers have is kept in reserve, for the
 * largest of them alone: the scout. Its size then tells what the others need.
 *
 * Two rules prevent deadlock. If no job works, one starts whether it fits or not.
 * And if those that run show no progress for a while, the oldest held job starts,
 * since it may be what they wait for.
 */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "../common/text.h"
#include "policy.h"

/* The least and the most of the budget to keep for new jobs that we have yet to notice. */
#define LEAST_HEADROOM_SHARE 64
#define MOST_HEADROOM_SHARE 16

/* One job's peak differs between runs by up to this part. */
#define NOISE_SHARE 16

/* A build tool is paused once so many of its jobs wait. */
#define LONGEST_QUEUE 2

/* The shortest pause that counts as the end of a job's growth. */
#define SETTLE_ASLEEP (100 * POLICY_MILLISECOND)
#define SETTLE_BUSY POLICY_SECOND

/* How long jobs may show no progress, by what the most active of them is doing. */
#define PATIENCE_BLOCKED POLICY_SECOND
#define PATIENCE_SLEEPING (10 * POLICY_SECOND)
#define PATIENCE_BUSY (60 * POLICY_SECOND)

#define for_each_job(job, policy)                                        \
	for (size_t index = 0;                                           \
	     index < (policy)->count && ((job) = (policy)->jobs[index]); \
	     index++)

/* The working figures of one decision. */
struct plan {
	int64_t free; /* neither taken nor promised to a running job */
	int64_t reserve, headroom;
	struct job *scout;
};

void policy_add(struct policy *policy, struct job *job)
{
	size_t at = policy->count++;

	if (at == policy->room) {
		policy->room = 2 * policy->room + 64;
		policy->jobs = resize_array(policy->jobs, policy->room,
					    sizeof(struct job *));
	}
	for (; at && policy->jobs[at - 1]->order > job->order; at--)
		policy->jobs[at] = policy->jobs[at - 1];
	policy->jobs[at] = job;
}

void policy_remove(struct policy *policy, struct job *job)
{
	size_t at = 0;

	while (policy->jobs[at] != job)
		at++;
	memmove(policy->jobs + at, policy->jobs + at + 1,
		(--policy->count - at) * sizeof(struct job *));
	job->program->settled = MAX(job->program->settled, job->peak);
	if (job->peak > POLICY_SMALL) {
		job->program->sum += job->peak;
		job->program->count++;
	}
	/* A script that polls starts small processes for ever, so admitted ones count. */
	if (job->admitted)
		policy->stalled = 0;
	if (job->admitted && !job->must_run) {
		policy->stalls = 0;
		policy->has_forced = false;
	}
}

static bool has_outgrown(const struct job *job, uint64_t size)
{
	return job->peak > size + size / NOISE_SHARE + POLICY_SMALL;
}

static bool follows_history(const struct job *job)
{
	return job->last_time && !has_outgrown(job, job->last_time);
}

/* The most that it can take without outgrowing all that is known. */
static uint64_t at_most(const struct job *job)
{
	if (follows_history(job))
		return MAX(job->last_time, job->peak);
	/* A driver may share its program with the child that does the work. */
	return job->has_children ? job->peak : job->program->largest;
}

/* The usual size is half as much again as the mean, which most jobs stay below. */
static uint64_t expected(const struct job *job)
{
	const struct program_sizes *program = job->program;
	uint64_t usual;

	if (follows_history(job) || !program->count)
		return at_most(job);
	usual = program->sum / program->count * 3 / 2;
	return job->peak <= usual ? MIN(usual, at_most(job)) : at_most(job);
}

static int64_t need(const struct job *job)
{
	return expected(job) - job->memory;
}

/* No room is enough for a job larger than the budget, so half of that has to do. */
static int64_t room_to_surprise(const struct policy *policy,
				const struct job *job)
{
	uint64_t room = at_most(job) - expected(job);

	return at_most(job) > policy->budget ? MIN(room, policy->budget / 2) :
					       room;
}

static bool is_small(const struct job *job)
{
	return expected(job) <= POLICY_SMALL;
}

static bool is_explorer(const struct job *job)
{
	return job->growing && !follows_history(job) &&
	       has_outgrown(job, job->program->settled);
}

/* Whether it runs, and its end will make room. */
static bool is_working(const struct job *job)
{
	return !job->held && !job->has_held_descendant && !is_small(job);
}

static void survey_families(struct policy *policy)
{
	struct job *job;

	for_each_job(job, policy) {
		job->has_children = false;
		job->has_held_descendant = false;
	}
	for_each_job(job, policy) {
		if (job->parent)
			job->parent->has_children = true;
		for (struct job *above = job->parent; above && job->held;
		     above = above->parent)
			above->has_held_descendant = true;
	}
}

/* A job has settled once it has kept its size for as long as it took to reach it. */
static void follow_growth(struct policy *policy, struct job *job,
			  uint64_t elapsed)
{
	uint64_t pause = job->activity == ACTIVITY_BUSY ? SETTLE_BUSY :
							  SETTLE_ASLEEP;

	job->ran += job->held ? 0 : elapsed;
	job->peak = MAX(job->peak, job->memory);
	job->program->largest = MAX(job->program->largest, job->peak);
	if (job->peak > job->grew_to + POLICY_SMALL / 2) {
		job->grew_to = job->peak;
		job->grew_at = job->ran;
		job->growing = true;
		if (job->admitted)
			policy->stalled = 0;
	} else if (job->ran - job->grew_at >= MAX(pause, job->grew_at)) {
		job->growing = false;
		job->program->settled = MAX(job->program->settled, job->peak);
	}
}

/* Each time that a build tool goes on, it fills the queue again. */
static int64_t headroom(const struct policy *policy)
{
	return MIN(MAX(LONGEST_QUEUE * policy->slip,
		       policy->budget / LEAST_HEADROOM_SHARE),
		   policy->budget / MOST_HEADROOM_SHARE);
}

static struct plan start_plan(struct policy *policy)
{
	struct plan plan = { .headroom = headroom(policy) };
	struct job *job;

	policy->total = 0;
	policy->wanted = 0;
	for_each_job(job, policy) {
		policy->total += job->memory;
		policy->wanted += at_most(job);
		if (!is_explorer(job))
			continue;
		plan.reserve += job->memory;
		if (!plan.scout || job->peak > plan.scout->peak)
			plan.scout = job;
	}
	plan.free = policy->budget - policy->total;
	return plan;
}

/* Lets @job run if @spare bytes are left after its need, and holds it otherwise. */
static void grant(struct plan *plan, struct job *job, int64_t spare)
{
	job->held = need(job) + spare > plan->free;
	if (job->held)
		return;
	job->admitted = true;
	plan->free -= need(job);
}

static bool is_exempt(const struct job *job)
{
	return job->must_run || is_small(job);
}

/* Jobs that run keep their turn, unless what we have learnt since forbids it. */
static void review_running(struct policy *policy, struct plan *plan)
{
	struct job *job;

	for_each_job(job, policy) {
		if (!is_exempt(job))
			continue;
		job->held = false;
		job->admitted |= !is_small(job);
		plan->free -= need(job);
	}
	/* One that is at its peak can only give memory back, so it always goes on. */
	for_each_job(job, policy)
		if (job->admitted && !job->held && !is_exempt(job) &&
		    !is_explorer(job) && need(job) > (int64_t)POLICY_SMALL / 2)
			grant(plan, job, 0);
	job = plan->scout;
	if (job && !is_exempt(job))
		grant(plan, job, plan->headroom * (job->held ? 2 : 1));
	for_each_job(job, policy)
		if (job->admitted && !job->held && !is_exempt(job) &&
		    is_explorer(job) && job != plan->scout)
			grant(plan, job, plan->reserve);
}

static bool is_queued(const struct job *job)
{
	return !is_exempt(job) && (job->held || !job->admitted);
}

/* Letting later jobs go first would make no room for such a job. */
static bool keeps_its_turn(const struct policy *policy, const struct job *job)
{
	return job->is_awaited || expected(job) > policy->budget;
}

static void admit_queued(struct policy *policy, struct plan *plan)
{
	int64_t at_best = policy->budget - policy->total - plan->headroom;
	bool blocked = plan->scout && plan->scout->held;
	struct job *job;

	for_each_job(job, policy)
		if (!is_queued(job) && is_working(job))
			at_best += job->memory;
	for_each_job(job, policy) {
		if (!is_queued(job) || job == plan->scout)
			continue;
		if (job->held && !job->admitted)
			policy->slip = MAX(policy->slip, job->memory);
		job->held = true;
		if (blocked)
			continue;
		grant(plan, job,
		      MAX(plan->reserve, room_to_surprise(policy, job)) +
			      plan->headroom);
		/* If it needs the memory that later jobs wait with, they go first. */
		blocked =
			job->held &&
			(need(job) + room_to_surprise(policy, job) <= at_best ||
			 keeps_its_turn(policy, job));
	}
}

static struct job *oldest_held(const struct policy *policy)
{
	struct job *job;

	for_each_job(job, policy)
		if (job->held)
			return job;
	return NULL;
}

/* The job that is to run alone: the one that will pass the budget by least. */
static struct job *choose_alone(const struct policy *policy,
				const struct plan *plan)
{
	struct job *job, *best = oldest_held(policy);

	if (plan->scout && plan->scout->held)
		return plan->scout;
	if (keeps_its_turn(policy, best))
		return best;
	for_each_job(job, policy)
		if (job->held && need(job) < need(best))
			best = job;
	return best;
}

/*
 * Stalls in a row of blocked jobs are a long pipeline, so we get quicker. Those of
 * busy jobs are more likely one long link, so we get slower.
 */
static double patience(const struct policy *policy)
{
	enum activity most = ACTIVITY_BLOCKED;
	const struct job *job;

	for_each_job(job, policy)
		if (!job->held && !job->paused)
			most = MIN(most, job->activity);
	if (most == ACTIVITY_BLOCKED)
		return PATIENCE_BLOCKED >> MIN(policy->stalls, 3);
	if (most == ACTIVITY_SLEEPING)
		return PATIENCE_SLEEPING;
	return ldexp(PATIENCE_BUSY, MIN(policy->stalls, 6));
}

static void prevent_deadlock(struct policy *policy, const struct plan *plan,
			     uint64_t elapsed)
{
	struct job *job, *next = oldest_held(policy);
	bool any_works = false;

	if (!next) {
		policy->stalled = 0;
		return;
	}
	for_each_job(job, policy)
		any_works |= is_working(job);
	if (any_works) {
		policy->stalled += elapsed / patience(policy);
		if (policy->stalled < 1)
			return;
		policy->stalls++;
	} else {
		next = choose_alone(policy, plan);
	}
	policy->stalled = 0;
	policy->has_forced |= any_works || next != plan->scout;
	next->held = false;
	next->admitted = true;
	next->must_run = true;
}

/*
 * Each job takes some memory before we notice it, and keeps that while it waits. So
 * a tool whose jobs are queueing starts no more: they would only join the queue. But
 * its running jobs may need it, so it goes on well before a stall is declared.
 */
static void pause_tools(struct policy *policy)
{
	struct job *job;

	for_each_job(job, policy)
		job->nr_queued = 0;
	for_each_job(job, policy)
		for (struct job *tool = job->starter; tool && job->held;
		     tool = tool->starter)
			tool->nr_queued++;
	for_each_job(job, policy)
		job->paused = job->nr_queued >= LONGEST_QUEUE &&
			      policy->stalled < 0.5 && !policy->stalls;
}

void policy_decide(struct policy *policy, uint64_t elapsed)
{
	struct plan plan;
	struct job *job;

	for_each_job(job, policy)
		follow_growth(policy, job, elapsed);
	survey_families(policy);
	plan = start_plan(policy);
	review_running(policy, &plan);
	admit_queued(policy, &plan);
	survey_families(policy);
	prevent_deadlock(policy, &plan, elapsed);
	pause_tools(policy);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watcher's observer for a memory budget. It gives the policy each process as a
 * job, carries out the decisions, and reports at the end.
 */
#include <errno.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "../common/text.h"
#include "anchor.h"
#include "budget.h"
#include "history.h"
#include "hold.h"
#include "identity.h"

/* How often jobs are asked what they do. No longer gap counts as time: see Ctrl-Z. */
#define SAMPLE_PERIOD (100 * POLICY_MILLISECOND)

/*
 * A new process mostly follows the start or the end of another. So while the budget
 * is tight, the next round comes after a part of the time since the last of those.
 */
#define SHORTEST_PERIOD (POLICY_MILLISECOND / 4)
#define PERIOD_SHARE 8

/* About what one core can fill between two of the watcher's thriftiest rounds. */
#define FILLED_UNSEEN (UINT64_C(128) << 20)

/* If this many such rounds could not reach the budget, one will do for them all. */
#define FAR_ROUNDS 4

/* About how many jobs a build tool can start in that time. */
#define BURST 32

/* A process with this many children at once counts as a build tool. */
#define FAN_OUT 3

/* A paced tool goes on after this long, in case its jobs never stop starting others. */
#define LONGEST_PACING POLICY_SECOND

struct member {
	struct job job;
	struct watched *process;
	uint64_t key; /* in the history */
	struct hold hold;
	bool is_tool, is_waiting; /* a tool's pause is no wait */
	bool is_paced; /* a tool under which this round has found a new process */
	uint64_t held_at, waited;
	uint64_t cpu; /* at the last sample, or when it was last stopped */
};

struct budget {
	struct watch_observer observer;
	struct watch *watch;
	struct policy policy;
	struct history *history; /* or NULL */
	void *programs;
	char *top;
	pid_t anchor;

	uint64_t usual_period, unseen;
	uint64_t decided_at, sampled_at, changed_at, no_pause_until;

	/* For the report. */
	uint64_t peak, waited, longest_wait;
	size_t nr_waited;
	char *oversized; /* the first job that was larger than the budget */
	bool stall_passed_it, has_unholdable;
};

#define for_each_member(each, budget)                                  \
	for (size_t index = 0;                                         \
	     index < (budget)->policy.count &&                         \
	     ((each) = (struct member *)(budget)->policy.jobs[index]); \
	     index++)

/* A job keeps its memory while it waits for a child, as rustc does for its linker. */
static const struct job *waiting_ancestor(const struct budget *budget,
					  const struct watched *process)
{
	for (const struct watched *above = process->parent;
	     above && above->pid != budget->watch->command_pid;
	     above = above->parent) {
		const struct member *member = above->data;

		if (!member || member->is_tool)
			break;
		if (member->job.admitted)
			return &member->job;
	}
	return NULL;
}

static struct job *starter_of(const struct watched *process)
{
	while ((process = process->parent)) {
		struct member *member = process->data;

		if (member && member->is_tool)
			return &member->job;
	}
	return NULL;
}

/* A script or program that runs several children at once is a build tool too. */
static void note_child(const struct budget *budget,
		       const struct watched *parent)
{
	struct member *member = parent ? parent->data : NULL;
	const struct member *other;
	unsigned int count = 0;

	if (!member || member->is_tool)
		return;
	for_each_member(other, budget)
		count += other->process->parent == parent &&
			 other->process->end == WATCH_RUNNING;
	member->is_tool = count >= FAN_OUT;
}

/*
 * A build tool can start jobs faster than we take them in, and each grows unseen
 * meanwhile. So while the budget is tight, a new process pauses its tool until a round
 * finds no other.
 */
static void pace_starter(struct budget *budget, const struct watched *process)
{
	struct member *tool = (struct member *)starter_of(process);
	uint64_t now = budget->watch->now;

	if (!tool || !budget->watch->urgent || now < budget->no_pause_until)
		return;
	if (!tool->hold.active && hold_start(&tool->hold, tool->process)) {
		tool->held_at = now;
		tool->is_waiting = false;
	}
	tool->is_paced = tool->hold.active &&
			 now < tool->held_at + LONGEST_PACING;
}

/*
 * A round that finds many processes is long, and they compete with us for the CPU.
 * So while the budget is tight, a large one stands still until it is decided on.
 */
static void hold_until_decided(struct budget *budget, struct member *member)
{
	const struct job *job = &member->job;
	uint64_t size = job->last_time ?: job->program->largest;

	if (!budget->watch->urgent || job->must_run ||
	    member->process->forked ||
	    MAX(size, member->process->memory) <= POLICY_SMALL)
		return;
	hold_start(&member->hold, member->process);
	member->held_at = budget->watch->now;
}

static void on_started(struct watch_observer *self, struct watched *process)
{
	struct budget *budget = (struct budget *)self;
	const struct job *ancestor;
	struct member *member;

	if (process->end != WATCH_RUNNING)
		return;
	member = zeroed_array(1, sizeof(*member));
	member->process = process;
	member->job.program = identity_program(&budget->programs, process);
	member->is_tool = identity_is_build_tool(process);
	ancestor = waiting_ancestor(budget, process);
	member->job.order = ancestor ? ancestor->order : process->job_id;
	member->job.is_awaited = ancestor;
	/* All else depends on the command. */
	member->job.must_run = process->pid == budget->watch->command_pid;
	if (budget->history) {
		member->key = identity_key(process, budget->top);
		member->job.last_time =
			history_peak(budget->history, member->key);
	}
	process->data = member;
	policy_add(&budget->policy, &member->job);
	hold_until_decided(budget, member);
	note_child(budget, process->parent);
	pace_starter(budget, process);
	budget->changed_at = budget->watch->now;
}

static void release(struct budget *budget, struct member *member)
{
	uint64_t now = budget->watch->now;

	if (!member->hold.active)
		return;
	hold_end(&member->hold, member->process);
	member->job.activity = ACTIVITY_BUSY;
	/* It may well start a process now. */
	budget->changed_at = now;
	if (!member->is_waiting)
		return;
	watch_note_wait(budget->watch, member->process, member->held_at, now);
	member->waited += now - member->held_at;
}

/* A small job is worth a line only if it would be taken for a large one. */
static void remember(struct budget *budget, const struct member *member)
{
	const struct watched *process = member->process;
	const struct job *job = &member->job;
	char *label;

	if (!job->last_time &&
	    (job->program->largest <= POLICY_SMALL || !process->peak_memory))
		return;
	label = identity_label(process);
	history_note(budget->history, member->key, process->peak_memory, label);
	free(label);
}

static void on_ended(struct watch_observer *self, struct watched *process)
{
	struct budget *budget = (struct budget *)self;
	struct member *member = process->data;

	if (!member)
		return;
	release(budget, member);
	budget->nr_waited += member->waited > 0;
	budget->waited += member->waited;
	budget->longest_wait = MAX(budget->longest_wait, member->waited);
	if (budget->history)
		remember(budget, member);
	policy_remove(&budget->policy, &member->job);
	budget->changed_at = budget->watch->now;
	process->data = NULL;
	free(member);
}

/*
 * We stop for Ctrl-Z only once the command has, which it cannot do while it is paused.
 * Continuing it discards the signal, so it gets another.
 */
static void let_stop(struct budget *budget, struct member *command)
{
	release(budget, command);
	kill(command->process->pid, SIGTSTP);
	budget->no_pause_until = budget->watch->now + POLICY_SECOND;
}

static void on_signalled(struct watch_observer *self, int signal)
{
	struct budget *budget = (struct budget *)self;
	struct sigaction action;
	struct member *member;
	bool ends_build = signal == SIGINT || signal == SIGTERM ||
			  signal == SIGHUP || signal == SIGQUIT;

	/* What we were told to ignore, as by nohup, the build ignores too. */
	ends_build &= !sigaction(signal, NULL, &action) &&
		      action.sa_handler != SIG_IGN;
	for_each_member(member, budget) {
		if (signal == SIGTSTP && member->is_tool &&
		    member->process->pid == budget->watch->command_pid)
			let_stop(budget, member);
		if (!member->hold.active)
			continue;
		/* A stopped process acts on a signal only once it is continued. */
		if (ends_build) {
			member->job.must_run = true;
			member->is_tool = false;
			release(budget, member);
		} else if (signal == SIGCONT) {
			hold_renew(member->process);
		}
	}
}

static void refresh(struct budget *budget)
{
	struct watch *watch = budget->watch;
	struct member *member;

	/* The watcher tells of an end a round later, but the room is there now. */
	for (size_t i = 0; i < watch->count; i++)
		if (watch->processes[i]->end != WATCH_RUNNING)
			on_ended(&budget->observer, watch->processes[i]);
	for_each_member(member, budget) {
		const struct watched *parent = member->process->parent;

		member->job.memory = member->process->memory;
		member->job.parent = parent ? parent->data : NULL;
		member->job.starter = starter_of(member->process);
	}
}

static void sample_activity(struct budget *budget)
{
	uint64_t elapsed = budget->watch->now - budget->sampled_at;
	struct member *member;

	if (elapsed < SAMPLE_PERIOD)
		return;
	budget->sampled_at += elapsed;
	for_each_member(member, budget) {
		uint64_t used = member->process->cpu - member->cpu;
		bool in_doubt;

		if (member->hold.active)
			continue;
		member->cpu += used;
		/* One that has only just blocked may pass for sleeping, so a stall asks again. */
		in_doubt = member->job.activity == ACTIVITY_BUSY ||
			   (member->job.activity == ACTIVITY_SLEEPING &&
			    budget->policy.stalled > 0.03);
		if (used > elapsed / 4)
			member->job.activity = ACTIVITY_BUSY;
		else if (used || in_doubt)
			member->job.activity =
				activity_of(member->process->pid);
	}
}

static void carry_out(struct budget *budget, struct member *member)
{
	const struct watched *process = member->process;
	bool paused = (member->job.paused || member->is_paced) &&
		      budget->watch->now >= budget->no_pause_until;

	member->is_paced = false;
	if (!member->job.held && !paused) {
		release(budget, member);
		return;
	}
	if (member->hold.active) {
		member->is_waiting |= member->job.held;
		/* If it has run, then a shell or another budget has continued it. */
		if (process->cpu != member->cpu)
			hold_renew(process);
	} else if (hold_start(&member->hold, process)) {
		member->held_at = budget->watch->now;
		member->is_waiting = member->job.held;
	} else {
		member->job.must_run = true;
		member->is_tool = false;
		budget->has_unholdable |=
			member->job.held &&
			(!kill(process->pid, 0) || errno == EPERM);
	}
	member->cpu = process->cpu;
}

/* Notes what would explain it if the build passed its budget. */
static void note_causes(struct budget *budget)
{
	const struct policy *policy = &budget->policy;
	struct member *member;

	if (budget->peak <= policy->budget)
		budget->stall_passed_it = policy->has_forced;
	budget->peak = MAX(budget->peak, policy->total);
	if (policy->total <= policy->budget || budget->oversized)
		return;
	for_each_member(member, budget) {
		if (member->job.memory <= policy->budget)
			continue;
		budget->oversized = identity_label(member->process);
		complain(
			"%s is larger than the whole budget of %s, so it runs alone",
			budget->oversized, text_bytes(policy->budget).text);
		return;
	}
}

static void on_round(struct watch_observer *self, struct watch *watch)
{
	struct budget *budget = (struct budget *)self;
	struct policy *policy = &budget->policy;
	struct member *member;

	refresh(budget);
	if (watch->urgent)
		sample_activity(budget);
	policy_decide(policy,
		      MIN(watch->now - budget->decided_at, SAMPLE_PERIOD));
	budget->decided_at = watch->now;
	for_each_member(member, budget)
		carry_out(budget, member);
	note_causes(budget);

	/* With the explorers' reserve, the jobs may claim twice what they want. */
	watch->urgent = 2 * policy->wanted + budget->unseen > policy->budget;
	watch->period = budget->usual_period;
	watch->is_rough = !watch->needs_peaks &&
			  2 * policy->wanted + FAR_ROUNDS * budget->unseen <
				  policy->budget;
	if (watch->is_rough)
		watch->period = FAR_ROUNDS * WATCH_THRIFTY_PERIOD;
	if (watch->urgent)
		watch->period = MIN(
			watch->period,
			MAX((watch->now - budget->changed_at) / PERIOD_SHARE,
			    SHORTEST_PERIOD));
}

struct budget *budget_start(struct watch *watch,
			    const struct budget_options *options)
{
	struct budget *budget = zeroed_array(1, sizeof(*budget));

	if (access("/proc/self/status", R_OK))
		die("--memory needs /proc: %m");
	budget->observer = (struct watch_observer){
		.started = on_started,
		.ended = on_ended,
		.round = on_round,
		.signalled = on_signalled,
	};
	budget->watch = watch;
	budget->anchor = anchor_start();
	budget->policy.budget = options->bytes;
	budget->top = getcwd(NULL, 0) ?: text_format("/");
	budget->usual_period = watch->period;
	budget->unseen = sysconf(_SC_NPROCESSORS_ONLN) * FILLED_UNSEEN;
	if (options->history) {
		watch->needs_peaks = true;
		budget->history = history_open(options->history);
		budget->unseen += history_typical(budget->history, BURST);
	}
	watch->urgent = budget->unseen > options->bytes;
	watch_observe(watch, &budget->observer);
	return budget;
}

static const char *excess(const struct budget *budget)
{
	if (budget->peak <= budget->policy.budget)
		return "";
	if (budget->oversized)
		return ", passed because one job is larger";
	if (budget->stall_passed_it)
		return ", passed because jobs seemed to wait for each other";
	if (budget->has_unholdable)
		return ", passed because some jobs could not be held";
	return ", passed because a job outgrew what was expected";
}

static void report(const struct budget *budget)
{
	char *waits;

	if (!budget->nr_waited && budget->peak <= budget->policy.budget)
		return;
	waits = !budget->nr_waited ?
			text_format("no job waited") :
			text_format(
				"%zu job%s waited %.1f s in all, %.1f s at most",
				budget->nr_waited,
				budget->nr_waited == 1 ? "" : "s",
				(double)budget->waited / POLICY_SECOND,
				(double)budget->longest_wait / POLICY_SECOND);
	complain("peak %s with a budget of %s%s; %s",
		 text_bytes(budget->peak).text,
		 text_bytes(budget->policy.budget).text, excess(budget), waits);
	free(waits);
}

void budget_finish(struct budget *budget, int status)
{
	/* A closed pipe or a full quota must not change how the command ended. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	anchor_end(budget->anchor);
	if (budget->history)
		history_close(budget->history, !status);
	report(budget);
	tdestroy(budget->programs, free);
	free(budget->policy.jobs);
	free(budget->oversized);
	free(budget->top);
	free(budget);
}

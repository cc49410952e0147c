/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Decides which jobs may run inside a memory budget. It makes no system call and
 * reads no clock, so tests can drive it. Sizes are in bytes, times in nanoseconds.
 */
#ifndef ASHLAR_TOOLS_BUDGET_POLICY_H
#define ASHLAR_TOOLS_BUDGET_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define POLICY_MILLISECOND UINT64_C(1000000)
#define POLICY_SECOND (1000 * POLICY_MILLISECOND)

/* A job this small is never held: it would keep about as much while it waited. */
#define POLICY_SMALL (UINT64_C(2) << 20)

/* What the jobs of one program have taken in this build. It starts as zeros. */
struct program_sizes {
	uint64_t largest;
	uint64_t settled; /* the largest that has ended, or has stopped growing */
	uint64_t sum, count; /* of the peaks of those that have ended */
};

/* From the most likely to end by itself to the least. */
enum activity {
	ACTIVITY_BUSY,
	ACTIVITY_SLEEPING, /* until a timer wakes it */
	ACTIVITY_BLOCKED, /* on another process, as in reading a pipe */
};

struct job {
	/* The caller sets these before policy_add(). */
	struct program_sizes *program;
	uint64_t last_time; /* its peak in the history, or 0 */
	uint32_t order; /* its place in the queue; the lowest is first */
	bool is_awaited; /* by an ancestor that keeps its memory until then */

	/* The caller keeps these fresh. */
	uint64_t memory;
	enum activity activity;
	struct job *parent; /* or NULL */
	/* The nearest build tool among its ancestors, or NULL. */
	struct job *starter;
	bool must_run; /* the policy sets it too, and nobody clears it */

	/* The decision. */
	bool held;
	bool paused; /* a build tool that is to start no more jobs for now */

	/* The policy's own. */
	bool admitted, growing;
	bool has_children, has_held_descendant;
	unsigned int nr_queued; /* of the jobs below it */
	uint64_t peak;
	uint64_t ran; /* for how long it has not been held */
	uint64_t grew_to, grew_at; /* its last growth, on the clock of @ran */
};

/* Only @budget needs a value. */
struct policy {
	uint64_t budget;
	struct job **jobs; /* in the order of the queue */
	size_t count, room;

	/* The figures of the last decision. */
	uint64_t total; /* what the jobs have */
	uint64_t wanted; /* what they are expected to have if all run */

	uint64_t slip; /* the most that a job had taken before we could hold it */

	double stalled; /* the part of our patience that is used up */
	/* These two tell of the time since a job that started in its turn last ended. */
	unsigned int stalls;
	bool has_forced; /* a job was started only because others might need it */
};

void policy_add(struct policy *policy, struct job *job);
void policy_remove(struct policy *policy, struct job *job);

/* Sets @held and @paused in each job. @elapsed is the time since the last call. */
void policy_decide(struct policy *policy, uint64_t elapsed);

#endif /* ASHLAR_TOOLS_BUDGET_POLICY_H */

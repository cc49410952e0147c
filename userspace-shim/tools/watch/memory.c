// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The memory of each process, and the total, in which each page counts once.
 *
 * The status file is cheap, and has the kernel's own record of the peak. That
 * record goes with the process, so one that grows fast is read more often. But the
 * file counts a page in each process that maps it. Only relatives by fork and users
 * of shared memory have such pages, and only they get the slow walk that divides
 * them.
 */
#include <string.h>

#include "internal.h"

/* A look costs some 20 us. */
#define SHORTEST_INTERVAL (MILLISECOND / 4)

/* Pages are divided anew after a fork or an exit, and then at doubling intervals. */
#define FIRST_SHARING_INTERVAL (20 * MILLISECOND)
#define LONGEST_SHARING_INTERVAL (2 * SECOND)

/* A walk is followed by a rest that is so many times as long, to spread the allowance. */
#define REST_AFTER_WALK 20

static uint64_t mapped_by(const struct tracked *p)
{
	return p->status.anonymous + p->status.shared;
}

/* A child of vfork() has the very figures of its parent, in which a thread waits. */
static bool borrows_memory(const struct tracked *p,
			   const struct proc_status *status)
{
	const struct tracked *parent = (struct tracked *)p->seen.parent;
	struct proc_status theirs;

	return p->seen.forked && parent && is_running(parent) &&
	       proc_status(parent->seen.pid, parent->status_fd, &theirs) &&
	       theirs.size == status->size && theirs.files == status->files &&
	       theirs.shared == status->shared &&
	       (theirs.threads > 1 ||
		(theirs.state == 'D' && theirs.anonymous == status->anonymous));
}

static void plan_next_look(struct watcher *w, struct tracked *p,
			   uint64_t growth, uint64_t now)
{
	uint64_t elapsed = now - (p->looked ?: p->seen.started);
	double interval;

	/* It may only have been off the CPU, so the rate fades by halves. */
	p->rate = MAX((double)growth / MAX(elapsed, SHORTEST_INTERVAL),
		      p->rate / 2);
	interval = TOLERANCE(p->seen.peak_rss) / MAX(p->rate, 1e-9);
	p->fast_interval = interval < w->public.period ?
				   MAX(interval, SHORTEST_INTERVAL) :
				   0;
}

void memory_take(struct watcher *w, struct tracked *p,
		 const struct proc_status *status)
{
	uint64_t now = watch_time(w), before = p->seen.rss;
	bool is_new = !p->seen.peak_rss;

	if (!status->has_memory || borrows_memory(p, status)) {
		/* The name and the code stay, as marks of the program. */
		p->status.anonymous = 0;
		p->status.shared = 0;
		p->fast_interval = 0;
		if (!p->looked)
			memcpy(p->status.name, status->name,
			       sizeof(status->name));
		p->seen.doubt += p->rate * (now - p->looked);
		p->rate = 0;
		p->looked = now;
		return;
	}
	/* New shared memory may be another's, so it counts once it has been divided. */
	if (status->shared > p->status.shared && status->shared >= MIB &&
	    w->nr_mapping_shared > (p->status.shared >= MIB)) {
		p->elsewhere += status->shared - p->status.shared;
		w->sharing_changed = true;
	}
	/* The count is taken once a round, and a growing process is looked at more often. */
	w->nr_mapping_shared += status->shared >= MIB && p->status.shared < MIB;
	p->status = *status;
	p->seen.rss = status->rss;
	p->seen.peak_rss = MAX(p->seen.peak_rss, status->peak_rss);
	/* Until the pages are divided, a forked child is taken to share its parent's. */
	if (is_new && p->seen.forked && p->seen.parent) {
		p->elsewhere = MIN(mapped_by(p),
				   mapped_by((struct tracked *)p->seen.parent));
		before = p->elsewhere;
		w->sharing_changed |= p->elsewhere >= MIB;
	}
	plan_next_look(w, p, status->rss - MIN(status->rss, before), now);
	p->looked = now;
	p->seen.memory = mapped_by(p) - MIN(mapped_by(p), p->elsewhere);
}

static void count_children(struct watcher *w)
{
	struct tracked *p;

	w->nr_mapping_shared = 0;
	w->nr_large_forked = 0;
	for_each_tracked(p, w) {
		w->nr_mapping_shared += is_running(p) &&
					p->status.shared >= MIB;
		w->nr_large_forked += is_running(p) && p->seen.forked &&
				      mapped_by(p) >= MIB;
		p->nr_children = 0;
		p->nr_forked_children = 0;
	}
	for_each_tracked(p, w) {
		struct tracked *parent = (struct tracked *)p->seen.parent;

		if (!parent || !is_running(p))
			continue;
		parent->nr_children++;
		parent->nr_forked_children += p->seen.forked && mapped_by(p);
	}
}

/* One whose child has gone may still share with a grandchild. */
static bool may_share(const struct watcher *w, const struct tracked *p)
{
	return is_running(p) && (p->seen.forked || p->nr_forked_children ||
				 (p->elsewhere && w->nr_large_forked) ||
				 p->status.shared >= MIB);
}

/*
 * The process runs on while it is walked. Its private memory is read first, so that
 * growth is not taken for sharing. Shared memory that it has mapped since the last look
 * is left out, since an earlier walk may have counted that whole for another process.
 */
static void divide(struct tracked *p)
{
	struct proc_status before, after;
	uint64_t own, mapped, shared;

	if (!proc_status(p->seen.pid, p->status_fd, &before))
		return;
	if (!proc_proportional(p->seen.pid, &own)) {
		if (!p->seen.forked)
			p->elsewhere = 0;
		return;
	}
	if (!proc_status(p->seen.pid, p->status_fd, &after))
		return;
	shared = MIN(p->status.shared, after.shared);
	own -= MIN(own, after.shared - shared);
	mapped = before.anonymous + shared;
	p->elsewhere = mapped - MIN(mapped, own);
}

/* The walks may have counted an exiting process's pages whole for those that remain. */
static void leave_out_if_gone(struct tracked *p)
{
	struct proc_status status;

	if (!proc_status(p->seen.pid, p->status_fd, &status) ||
	    !status.has_memory)
		p->elsewhere = mapped_by(p);
}

/* All sharers are read together, since each one's part depends on the others. */
void memory_divide_shared(struct watcher *w)
{
	uint64_t cost;
	struct tracked *p;
	bool matters = false;

	count_children(w);
	for_each_tracked(p, w) {
		if (!may_share(w, p))
			p->elsewhere = 0;
		else if (mapped_by(p) >= 2 * MIB)
			matters |= w->sharing_changed ||
				   p->looked > w->shared_at;
	}
	if (w->sharing_changed)
		w->sharing_interval = FIRST_SHARING_INTERVAL;
	if (!matters || w->for_sharing.left <= 0 ||
	    w->public.now <
		    w->shared_at + MAX(w->sharing_interval,
				       REST_AFTER_WALK * w->sharing_cost))
		return;
	cost = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	for_each_tracked(p, w)
		if (may_share(w, p) && mapped_by(p) >= MIB)
			divide(p);
	for_each_tracked(p, w)
		if (may_share(w, p) && mapped_by(p) >= MIB)
			leave_out_if_gone(p);
	cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cost;
	w->sharing_cost = cost;
	w->for_sharing.left -= cost;
	w->for_rounds.left += cost;
	w->shared_at = watch_time(w);
	w->sharing_interval =
		MIN(2 * MAX(w->sharing_interval, FIRST_SHARING_INTERVAL),
		    LONGEST_SHARING_INTERVAL);
	w->sharing_changed = false;
}

void memory_add_up(struct watcher *w)
{
	struct tracked *p;

	w->public.total = 0;
	for_each_tracked(p, w)
		p->job->memory = 0;
	for_each_tracked(p, w) {
		if (!is_running(p))
			continue;
		p->seen.memory = mapped_by(p) - MIN(mapped_by(p), p->elsewhere);
		p->seen.peak_memory = MAX(p->seen.peak_memory, p->seen.memory);
		w->public.total += p->seen.memory;
		p->job->memory += p->seen.memory;
		p->job->peak = MAX(p->job->peak, p->job->memory);
		p->seen.job_peak = p->job->peak;
	}
}

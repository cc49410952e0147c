// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The watcher's loop, and what it may cost.
 *
 * Three kinds of work each have an allowance of CPU time, which grows by a fixed
 * share of what the build uses: rounds, extra looks at processes that grow fast,
 * and dividing shared pages. When one runs out, rounds become thrifty, or that
 * extra work waits. So precision gives way before the build is slowed.
 */
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

#define DEFAULT_PERIOD (10 * MILLISECOND)

/* Each allowance gets one part in so many of the build's CPU time. */
#define ROUNDS_SHARE 400
#define GROWTH_SHARE 600
#define SHARING_SHARE 100

/* A build that sleeps is paid for as if it used this part of one core. */
#define IDLE_SHARE 4

/* An allowance starts with this much, and saves up or owes no more. */
#define MOST_SAVED ((int64_t)(20 * MILLISECOND))

/* Few builds use this one at all, but dividing a GiB takes 10 ms. */
#define MOST_SAVED_FOR_SHARING (8 * MOST_SAVED)

/*
 * Thrifty rounds leave a process that is not growing alone for longer, the deeper
 * the debt is, and for this long at the most.
 */
#define LONGEST_PAUSE (250 * MILLISECOND)

/* A driver or a shell sleeps while its child works, so it can wait that much longer. */
#define PARENTS_PAUSE 4

/* Descriptors that are never used to follow a process. */
#define SPARE_FDS 16

/* After "unshare --pid", its ids would name other processes than ours do. */
static void require_own_proc(void)
{
	char self[16] = "";

	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    atoi(self) != getpid())
		die("cannot watch the command: /proc is not mounted for this namespace of process ids");
}

struct watch *watch_create(void)
{
	struct watcher *w = zeroed_array(1, sizeof(*w));

	require_own_proc();
	w->public.period = DEFAULT_PERIOD;
	w->for_rounds = (struct allowance){ MOST_SAVED, MOST_SAVED };
	w->for_growth = w->for_rounds;
	w->for_sharing = (struct allowance){ MOST_SAVED_FOR_SHARING,
					     MOST_SAVED_FOR_SHARING };
	w->self = getpid();
	w->top = getcwd(NULL, 0) ?: text_format("/");
	w->pid_namespace = proc_namespace(w->self);
	oom_counter_open(w);
	w->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	if (w->epoll_fd < 0)
		die("cannot watch the command: %m");
	return &w->public;
}

void watch_destroy(struct watch *watch)
{
	struct watcher *w = (struct watcher *)watch;

	close(w->epoll_fd);
	close(w->oom_fd);
	free(w->notes.buffer);
	free(w->public.processes);
	free(w->top);
	free(w);
}

void watch_observe(struct watch *watch, struct watch_observer *observer)
{
	struct watcher *w = (struct watcher *)watch;

	observer->next = w->observers;
	w->observers = observer;
}

void watch_note_wait(struct watch *watch, struct watched *process,
		     uint64_t from, uint64_t to)
{
	notify((struct watcher *)watch, waited, process, from, to);
}

/* The first version of the kernel's struct sched_attr. */
struct scheduling {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t slice, deadline, period;
};

/* This follows the fork, so that the command inherits none of it. */
static void prepare_self(struct watcher *w)
{
	struct scheduling scheduling;
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = MIN(files.rlim_max, 1 << 16);
	setrlimit(RLIMIT_NOFILE, &files);
	w->highest_fd = (int)files.rlim_cur - SPARE_FDS;

	/* Since Linux 6.12, a short slice gets us a busy core sooner, and no more of it. */
	if (syscall(SYS_sched_getattr, 0, &scheduling, sizeof(scheduling), 0) ||
	    scheduling.policy != SCHED_OTHER)
		return;
	scheduling.slice = MILLISECOND / 10;
	syscall(SYS_sched_setattr, 0, &scheduling, 0);
}

static bool is_thrifty(const struct watcher *w)
{
	return w->for_rounds.left <= 0 && !w->public.urgent;
}

static bool can_wait(const struct watcher *w, const struct tracked *p)
{
	uint64_t pause = LONGEST_PAUSE * -w->for_rounds.left / MOST_SAVED;
	uint64_t since = w->public.now - p->checked;

	if (!is_thrifty(w) || p->nameless || p->is_changing)
		return false;
	if (p->nr_children && !p->has_run)
		pause *= PARENTS_PAUSE;
	return since < pause && p->rate * since < TOLERANCE(p->seen.peak_rss);
}

/* A process cannot grow without running, and its CPU clock is cheap to read. */
static void check(struct watcher *w, struct tracked *p)
{
	uint64_t cpu = p->has_clock ? clock_ns(p->clock) : 0;

	p->checked = w->public.now;
	p->has_run = !cpu || cpu != p->cpu_at_check;
	p->cpu_at_check = cpu;
	if (cpu > p->seen.cpu) {
		w->public.cpu += cpu - p->seen.cpu;
		p->seen.cpu = cpu;
	}
	/* Without a pidfd, only a look tells that it has become a zombie. */
	if (p->has_run || p->is_changing ||
	    (p->pidfd < 0 && p->checked >= p->looked + LONGEST_PAUSE))
		process_look(w, p);
	else
		p->rate /= 2;
}

static void full_round(struct watcher *w)
{
	struct tracked *p;

	w->round++;
	notes_read(w);
	discover(w);
	notes_apply(w);
	processes_retire(w, false);
	for_each_tracked(p, w)
		if (is_running(p) && p->looked < w->public.now &&
		    !can_wait(w, p))
			check(w, p);
	memory_divide_shared(w);
}

static uint64_t fast_look_time(const struct watcher *w, const struct tracked *p)
{
	return is_running(p) && p->fast_interval && w->for_growth.left > 0 &&
			       !w->public.is_rough ?
		       p->looked + p->fast_interval :
		       UINT64_MAX;
}

static void fast_round(struct watcher *w)
{
	struct tracked *p;

	/* Those that are nearly due share this wake-up. */
	for_each_tracked(p, w)
		if (fast_look_time(w, p) <=
		    w->public.now + p->fast_interval / 4)
			process_look(w, p);
}

/* Returns whether a round is due at once: an event came while the watch is urgent. */
static bool take_events(struct watcher *w)
{
	struct epoll_event events[64];
	int count = epoll_wait(w->epoll_fd, events, 64, 0);
	bool wanted = false;

	for (int i = 0; i < count; i++) {
		struct tracked *p = events[i].data.ptr;

		/* An earlier event may have shown that it had become another program. */
		if (is_running(p))
			process_learn_end(w, p);
		wanted |= w->public.urgent;
	}
	return wanted;
}

/* A cgroup of version 2 tells of its OOM kills at once, while the victim is still there. */
static void look_for_victim(struct watcher *w)
{
	uint64_t before = w->public.oom_kills;
	struct tracked *p;

	oom_counter_update(w);
	if (w->public.oom_kills > before)
		for_each_tracked(p, w)
			if (is_running(p))
				process_look(w, p);
}

/* Sleeps until @time at the latest. Returns whether a round is wanted at once. */
static bool sleep_until(struct watcher *w, uint64_t time)
{
	/* While there is time to spare, a note starts a round, so its sender is met alive. */
	bool is_eager = w->notes.buffer && w->for_rounds.left > MOST_SAVED / 2;
	struct pollfd fds[] = {
		{ .fd = w->epoll_fd, .events = POLLIN },
		{ .fd = w->command.signal_fd, .events = POLLIN },
		{ .fd = is_eager ? w->notes.fd : -1, .events = POLLIN },
		{ .fd = w->oom_fd, .events = POLLPRI },
	};
	uint64_t now = watch_time(w), left = time - MIN(time, now);
	struct timespec timeout = { left / SECOND, left % SECOND };
	bool wanted = false;

	ppoll(fds, 4, &timeout, NULL);
	if (fds[3].revents)
		look_for_victim(w);
	if (fds[0].revents)
		wanted = take_events(w);
	if (fds[1].revents)
		command_take_signals(w);
	return wanted || fds[2].revents;
}

static void earn(struct allowance *allowance, uint64_t amount)
{
	allowance->left =
		MIN(allowance->left + (int64_t)amount, allowance->most);
}

static void follow(struct watcher *w)
{
	uint64_t next_round = 0, paid_for = 0;
	uint64_t spent = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct watch *watch = &w->public;

	while (!w->command.ended) {
		uint64_t next = next_round, worked, cost;
		struct allowance *payer = &w->for_rounds;
		struct tracked *p;
		bool wanted;

		for_each_tracked(p, w)
			next = MIN(next, fast_look_time(w, p));
		wanted = sleep_until(w, next);
		watch->now = watch_time(w);
		if (wanted || watch->now >= next_round) {
			full_round(w);
		} else if (watch->now >= next) {
			fast_round(w);
			payer = &w->for_growth;
		} else {
			continue;
		}
		memory_add_up(w);
		notify(w, round, watch);

		cost = clock_ns(CLOCK_THREAD_CPUTIME_ID) - spent;
		spent += cost;
		payer->left -= cost;
		/* Thrifty rounds go on whatever they cost, and run up no large debt. */
		w->for_rounds.left = MAX(w->for_rounds.left, -MOST_SAVED);
		worked = watch->cpu + watch->now / IDLE_SHARE - paid_for;
		paid_for += worked;
		earn(&w->for_rounds, worked / ROUNDS_SHARE);
		earn(&w->for_growth, worked / GROWTH_SHARE);
		earn(&w->for_sharing, worked / SHARING_SHARE);
		if (payer == &w->for_rounds)
			next_round =
				watch->now +
				MAX(watch->period,
				    is_thrifty(w) ? WATCH_THRIFTY_PERIOD : 0);
	}
}

int watch_run(struct watch *watch, int (*become)(void *context), void *context)
{
	struct watcher *w = (struct watcher *)watch;
	struct proc_stat stat;

	discovery_start(w);
	command_start(w, become, context);
	watch->command_pid = w->command.pid;
	prepare_self(w);
	if (proc_stat(w->command.pid, &stat))
		process_attach(w, w->command.pid, &stat);
	follow(w);

	watch->now = watch_time(w);
	watch->urgent = true;
	take_events(w);
	full_round(w);
	oom_counter_update(w);
	memory_add_up(w);
	notify(w, round, watch);
	processes_retire(w, true);
	discovery_finish(w);
	command_finish(w);
	return w->command.status;
}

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
#define ROUNDS_SHARE 300
#define GROWTH_SHARE 500
#define SHARING_SHARE 1000

/* A build that sleeps is paid for as if it used this part of one core. */
#define IDLE_SHARE 4

/* An allowance starts with this much, and saves up no more. */
#define MOST_SAVED ((int64_t)(30 * MILLISECOND))

/*
 * Thrifty rounds are this far apart. They read a process once it has used as much
 * CPU time as THRIFTY_CPU, since it cannot grow without, or else after a while.
 */
#define THRIFTY_PERIOD (50 * MILLISECOND)
#define THRIFTY_CPU (15 * MILLISECOND)
#define THRIFTY_WHILE (500 * MILLISECOND)

/* Descriptors that are never used to follow a process. */
#define SPARE_FDS 16

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) ? 0 :
					    now.tv_sec * SECOND + now.tv_nsec;
}

uint64_t watch_time(const struct watcher *w)
{
	return clock_ns(CLOCK_BOOTTIME) - w->origin;
}

struct watch *watch_create(void)
{
	struct watcher *w = zeroed_array(1, sizeof(*w));

	w->public.period = DEFAULT_PERIOD;
	w->for_rounds.left = MOST_SAVED;
	w->for_growth.left = MOST_SAVED;
	w->for_sharing.left = MOST_SAVED;
	w->self = getpid();
	w->top = getcwd(NULL, 0) ?: text_format("/");
	w->pid_namespace = proc_namespace(w->self);
	w->oom_fd = oom_counter_open();
	w->oom_kills_before = oom_counter_read(w->oom_fd);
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

void watch_wake_on(struct watch *watch, int fd)
{
	struct epoll_event event = { EPOLLIN, { .ptr = NULL } };

	if (epoll_ctl(((struct watcher *)watch)->epoll_fd, EPOLL_CTL_ADD, fd,
		      &event))
		die("cannot watch the command: %m");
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

/* Reading a process's CPU clock costs a twentieth of a look at its memory. */
static void check(struct watcher *w, struct tracked *p)
{
	uint64_t now = w->public.now, cpu, unseen;
	bool thrifty = is_thrifty(w);

	/* A driver or a shell sleeps while its child works. */
	if (thrifty && p->nr_children && p->seen.cpu == p->cpu_at_look &&
	    now < p->checked + THRIFTY_WHILE)
		return;
	p->checked = now;
	cpu = p->clock == CLOCK_REALTIME ? 0 : clock_ns(p->clock);
	if (cpu > p->seen.cpu) {
		w->public.cpu += cpu - p->seen.cpu;
		p->seen.cpu = cpu;
	}
	unseen = p->seen.cpu - p->cpu_at_look;
	/* Without a pidfd, only a look tells that it has become a zombie. */
	if (!unseen && cpu && !p->nameless &&
	    (p->pidfd >= 0 || now < p->looked + THRIFTY_WHILE)) {
		p->rate /= 2;
		return;
	}
	if (!thrifty || !cpu || p->seen.forked || unseen >= THRIFTY_CPU ||
	    now >= p->looked + THRIFTY_WHILE)
		memory_look(w, p);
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
		if (is_running(p) && p->looked < w->public.now)
			check(w, p);
	memory_divide_shared(w);
}

static uint64_t fast_look_time(const struct watcher *w, const struct tracked *p)
{
	return is_running(p) && p->fast_interval && w->for_growth.left > 0 ?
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
			memory_look(w, p);
}

/* Returns whether an observer's descriptor is ready. */
static bool take_events(struct watcher *w)
{
	struct epoll_event events[64];
	int count = epoll_wait(w->epoll_fd, events, 64, 0);
	bool wanted = false;

	for (int i = 0; i < count; i++) {
		if (events[i].data.ptr)
			process_learn_end(w, events[i].data.ptr);
		wanted |= !events[i].data.ptr || w->public.urgent;
	}
	return wanted;
}

/* Sleeps until @time at the latest. Returns whether a round is wanted at once. */
static bool sleep_until(struct watcher *w, uint64_t time)
{
	struct pollfd fds[] = { { .fd = w->epoll_fd, .events = POLLIN },
				{ .fd = w->command.signal_fd,
				  .events = POLLIN } };
	uint64_t left = time - MIN(time, watch_time(w));
	struct timespec timeout = { left / SECOND, left % SECOND };
	bool wanted = false;

	ppoll(fds, 2, &timeout, NULL);
	if (fds[0].revents)
		wanted = take_events(w);
	if (fds[1].revents)
		command_take_signals(w);
	return wanted;
}

static void earn(struct allowance *allowance, uint64_t amount)
{
	allowance->left = MIN(allowance->left + (int64_t)amount, MOST_SAVED);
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
			next_round = watch->now +
				     MAX(watch->period,
					 is_thrifty(w) ? THRIFTY_PERIOD : 0);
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
	watch->oom_kills = oom_counter_read(w->oom_fd) - w->oom_kills_before;
	memory_add_up(w);
	notify(w, round, watch);
	processes_retire(w, true);
	discovery_finish(w);
	command_finish(w);
	return w->command.status;
}

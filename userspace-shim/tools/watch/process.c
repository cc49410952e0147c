// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The life of a watched process: its start, its job, its exec and its end. */
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

/* From the kernel's ABI, which older headers lack. */
#define NR_PIDFD_OPEN 434
#define EXIT_INFO_REQUEST _IOWR(0xff, 11, struct exit_info)
#define EXIT_INFO_WANTED 8

/* Since Linux 6.15, a pidfd keeps the status of a process that has been reaped. */
struct exit_info {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};

/* The youngest comes first, so that this finds the program that runs now. */
struct tracked *process_find(const struct watcher *w, pid_t pid)
{
	struct tracked *ended = NULL;

	for (size_t i = w->public.count; i--;) {
		struct tracked *p = tracked_at(w, i);

		if (p->seen.pid != pid)
			continue;
		if (is_running(p))
			return p;
		if (!ended || ended->seen.end == WATCH_EXECUTED)
			ended = p;
	}
	return ended;
}

struct tracked *process_new(struct watcher *w, pid_t pid, pid_t parent_pid)
{
	struct tracked *parent = process_find(w, parent_pid);
	struct tracked *p = zeroed_array(1, sizeof(*p));

	/* The child may take its job from a program that we have not yet noticed. */
	if (parent && is_running(parent) &&
	    (parent->seen.forked || !parent->seen.job))
		parent = process_follow_exec(w, parent, NULL, 0);
	p->seen = (struct watched){
		.id = ++w->last_id,
		.pid = pid,
		.parent_pid = parent_pid,
		.parent = (struct watched *)parent,
		.started = w->public.now,
		.status = -1,
		.inside = { .file = -1, .pid = pid },
	};
	p->status_fd = -1;
	p->pidfd = -1;
	return p;
}

static bool is_same_word(const char *a, const char *b)
{
	return a && b && !strcmp(a, b);
}

/* An assembler or a linker works for the job of the driver that has started it. */
static void name_job(struct watcher *w, struct tracked *p)
{
	const struct tracked *parent = (struct tracked *)p->seen.parent;
	const char *parents_job = parent ? parent->seen.job : NULL;
	const char *word;

	p->words = job_words(p->seen.command);
	word = job_word(&p->words);
	if (parents_job && !p->words.source &&
	    (p->words.has_temporary || p->seen.forked ||
	     is_same_word(p->words.output, parent->words.output)))
		p->seen.job = text_format("%s", parents_job);
	else if (word)
		p->seen.job = job_name(word, p->seen.directory, w->top);

	if (is_same_word(p->seen.job, parents_job)) {
		p->seen.job_id = parent->seen.job_id;
		p->job = parent->job;
	} else {
		p->seen.job_id = p->seen.id;
		p->job = zeroed_array(1, sizeof(*p->job));
	}
	p->job->users++;
}

void process_announce(struct watcher *w, struct tracked *p, char *text,
		      size_t size)
{
	size_t skipped = strlen(text) + 1;

	p->text = text;
	p->seen.directory = text;
	p->seen.command = job_split(text + skipped, size - skipped);
	p->seen.program = job_program(p->seen.command);
	name_job(w, p);
	if (w->public.count == w->room) {
		w->room = 2 * w->room + 64;
		w->public.processes = resize_array(w->public.processes, w->room,
						   sizeof(struct watched *));
	}
	w->public.processes[w->public.count++] = &p->seen;
	notify(w, started, &p->seen);
}

/* Takes over @text, which is NULL in the middle of exec, or once it is exiting. */
static void describe(struct watcher *w, struct tracked *p,
		     const struct proc_stat *stat, char *text, size_t size)
{
	struct proc_status status = {};

	p->nameless = !text;
	if (!text) {
		text = text_format("%c%s", '\0', stat->name);
		size = strlen(stat->name) + 2;
	}
	p->seen.forked = stat->forked;
	p->stack = stat->stack;
	p->arguments = stat->arguments;
	proc_status(p->seen.pid, p->status_fd, &status);
	if (status.inner_pid) {
		p->seen.inside.pid = status.inner_pid;
		p->pid_namespace = proc_namespace(p->seen.pid);
	}
	memory_take(w, p, &status);
	process_announce(w, p, text, size);
}

/* Some descriptors are left for reading files, however many processes there are. */
static int keep_if_room(const struct watcher *w, int fd)
{
	if (fd <= w->highest_fd)
		return fd;
	close(fd);
	return -1;
}

static void wake_at_its_end(struct watcher *w, struct tracked *p, int operation)
{
	struct epoll_event event = { EPOLLIN, { .ptr = p } };

	if (p->pidfd >= 0)
		epoll_ctl(w->epoll_fd, operation, p->pidfd, &event);
}

void process_attach(struct watcher *w, pid_t pid, const struct proc_stat *stat)
{
	size_t size = 0;
	char *text = stat->is_loading ? NULL : proc_command(pid, &size);
	struct tracked *p = process_new(w, pid, stat->parent);
	uint64_t tick = stat->started - MIN(stat->started, w->origin);

	/* The kernel's time is rounded down, and the last round did not see it. */
	p->seen.started = MAX(tick, MIN(w->discovery.previous_round,
					tick + 10 * MILLISECOND));
	p->seen.started = MIN(p->seen.started, watch_time(w));
	p->pidfd = keep_if_room(w, syscall(NR_PIDFD_OPEN, pid, 0));
	p->status_fd = keep_if_room(w, proc_open(pid, "status"));
	p->has_clock = !clock_getcpuclockid(pid, &p->clock);
	wake_at_its_end(w, p, EPOLL_CTL_ADD);
	describe(w, p, stat, text, size);
}

/* A process that we may not inspect shows no stack, and only its name can tell. */
static bool has_executed(const struct tracked *p, const struct proc_stat *now)
{
	if (p->seen.forked || now->forked)
		return !now->forked;
	if (now->state == 'Z')
		return p->nameless;
	if (p->is_changing || now->is_loading)
		return true;
	if (p->stack && now->stack)
		return p->stack != now->stack || p->nameless;
	return p->nameless || strcmp(now->name, p->status.name);
}

struct tracked *process_follow_exec(struct watcher *w, struct tracked *p,
				    const char *told, size_t told_size)
{
	struct tracked *next, *child;
	struct proc_stat stat;
	size_t size = 0;
	char *text;

	if (!proc_stat(p->seen.pid, &stat) || !has_executed(p, &stat))
		return p;
	/* In the middle of exec there is nothing to go by, so look again later. */
	text = stat.is_loading ? NULL : proc_command(p->seen.pid, &size);
	if (!text && !stat.is_loading && told_size) {
		text = copy_of(told, told_size);
		size = told_size;
	}
	if (!text && (p->nameless || !stat.is_zombie)) {
		p->is_changing = true;
		return p;
	}
	next = process_new(w, p->seen.pid, stat.parent);
	next->seen.started = watch_time(w);
	next->seen.cpu = p->seen.cpu;
	next->clock = p->clock;
	next->has_clock = p->has_clock;
	next->status_fd = p->status_fd;
	next->pidfd = p->pidfd;
	p->status_fd = -1;
	p->pidfd = -1;
	wake_at_its_end(w, next, EPOLL_CTL_MOD);
	for_each_tracked(child, w)
		if (child->seen.parent == &p->seen)
			child->seen.parent = &next->seen;
	process_end(w, p, WATCH_EXECUTED, -1);
	describe(w, next, &stat, text, size);
	return next;
}

static void close_files(struct tracked *p)
{
	if (p->status_fd >= 0)
		close(p->status_fd);
	if (p->pidfd >= 0)
		close(p->pidfd);
	p->status_fd = -1;
	p->pidfd = -1;
}

void process_end(struct watcher *w, struct tracked *p, enum watch_end end,
		 int status)
{
	if (is_running(p)) {
		p->seen.ended = MAX(watch_time(w), p->seen.started);
		p->ended_in_round = w->round;
		p->seen.memory = 0;
		p->seen.doubt += p->rate * (p->seen.ended - p->looked);
		w->sharing_changed |= p->elsewhere >= MIB;
		wake_at_its_end(w, p, EPOLL_CTL_DEL);
		close_files(p);
	}
	p->seen.end = end;
	p->seen.status = status;
}

void process_end_as(struct watcher *w, struct tracked *p, int wait_status)
{
	if (WIFSIGNALED(wait_status))
		process_end(w, p, WATCH_KILLED, WTERMSIG(wait_status));
	else
		process_end(w, p, WATCH_EXITED, WEXITSTATUS(wait_status));
}

static bool ask_pidfd(const struct tracked *p, int *status)
{
	struct exit_info info = { .mask = EXIT_INFO_WANTED };

	if (p->pidfd < 0 || ioctl(p->pidfd, EXIT_INFO_REQUEST, &info) ||
	    !(info.mask & EXIT_INFO_WANTED))
		return false;
	*status = info.status;
	return true;
}

/* A zombie shows a status of 0 to those who may not inspect it. */
static bool ask_zombie(const struct tracked *p, int *status)
{
	struct proc_stat stat;

	if (!proc_stat(p->seen.pid, &stat) || !stat.is_zombie)
		return false;
	*status = stat.exit_status;
	return *status || (p->stack && p->status.user == geteuid());
}

/* Its parent is about to take the status, or has just done so. */
void process_learn_end(struct watcher *w, struct tracked *p)
{
	int status;

	/* A brief program has at least left its name. */
	if (p->seen.forked)
		p = process_follow_exec(w, p, NULL, 0);
	if (ask_zombie(p, &status) || ask_pidfd(p, &status))
		process_end_as(w, p, status);
	else if (p->is_doomed)
		process_end(w, p, WATCH_KILLED, SIGKILL);
	else
		process_end(w, p, p->exact ? WATCH_EXITED : WATCH_UNKNOWN, -1);
	if (p->seen.end != WATCH_EXITED)
		oom_counter_update(w);
}

static bool may_have_executed(const struct tracked *p,
			      const struct proc_status *now)
{
	return p->seen.forked || p->nameless || p->is_changing ||
	       now->code != p->status.code ||
	       now->peak_rss < p->status.peak_rss ||
	       strcmp(now->name, p->status.name);
}

void process_look(struct watcher *w, struct tracked *p)
{
	struct proc_status status;

	if (!proc_status(p->seen.pid, p->status_fd, &status) ||
	    (status.state == 'Z' && status.threads <= 1)) {
		process_learn_end(w, p);
		return;
	}
	p->is_doomed |= is_pending(&status, SIGKILL);
	if (status.has_memory && may_have_executed(p, &status) &&
	    (process_follow_exec(w, p, NULL, 0) != p || p->is_changing))
		return;
	memory_take(w, p, &status);
}

static void retire(struct watcher *w, struct tracked *p)
{
	p->seen.job_peak = MAX(p->job->peak, p->seen.peak_memory);
	p->seen.is_prelude =
		p->seen.end == WATCH_EXECUTED &&
		(p->nameless || (p->seen.forked && p->seen.peak_memory < MIB));
	if (p->exact)
		p->seen.doubt = 0;
	if (is_running(p))
		p->seen.ended = w->public.now;
	notify(w, ended, &p->seen);
}

static void process_free(struct tracked *p)
{
	close_files(p);
	if (!--p->job->users)
		free(p->job);
	free(p->seen.job);
	free(p->seen.command);
	free(p->text);
	free(p);
}

static bool is_leaving(const struct watcher *w, const struct watched *seen)
{
	const struct tracked *p = (const struct tracked *)seen;

	return p && !is_running(p) && p->ended_in_round < w->round;
}

void processes_retire(struct watcher *w, bool all)
{
	struct tracked *p;
	size_t kept = 0;

	for_each_tracked(p, w)
		if (all || is_leaving(w, &p->seen))
			retire(w, p);
	for_each_tracked(p, w)
		if (is_leaving(w, p->seen.parent))
			p->seen.parent = NULL;
	for_each_tracked(p, w) {
		if (all || is_leaving(w, &p->seen))
			process_free(p);
		else
			w->public.processes[kept++] = &p->seen;
	}
	w->public.count = kept;
}

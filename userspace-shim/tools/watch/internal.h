/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the files of the watcher share. */
#ifndef ASHLAR_TOOLS_WATCH_INTERNAL_H
#define ASHLAR_TOOLS_WATCH_INTERNAL_H

#include <signal.h>
#include <sys/param.h>
#include <time.h>

#include "../common/job.h"
#include "proc.h"
#include "watch.h"

#define MILLISECOND UINT64_C(1000000)
#define SECOND (1000 * MILLISECOND)
#define MIB (UINT64_C(1) << 20)

/* A process may grow by this much between looks. */
#define TOLERANCE(peak) MAX(MIB, (peak) / 100)

/* The processes of one job. */
struct job_total {
	unsigned int users;
	uint64_t memory, peak;
};

struct tracked {
	struct watched seen;
	char *text; /* holds the directory and the command */
	struct job_words words;
	struct job_total *job;
	unsigned int nr_children, nr_forked_children;

	/* Either is -1 if we have run out, or the kernel is too old. */
	int status_fd, pidfd;
	clockid_t clock;
	bool has_clock;
	uint64_t pid_namespace; /* 0 if it is ours */
	uint64_t stack, arguments; /* see struct proc_stat */
	bool nameless; /* it was in the middle of exec, or gone */
	bool is_changing; /* it has called exec, and the new command is not there yet */
	bool is_doomed; /* SIGKILL was seen pending */
	bool exact; /* it has told us its peak at exit */

	struct proc_status status; /* at the last look */
	uint64_t looked;
	uint64_t checked, cpu_at_check; /* the last reading of its CPU clock */
	bool has_run; /* before that reading, and since the one before */
	double rate; /* of its growth, in bytes a nanosecond */
	uint64_t fast_interval; /* between looks, or 0 if rounds come soon enough */

	/* Of its anonymous and shared memory, what is counted in other processes. */
	uint64_t elsewhere;
	uint64_t ended_in_round;
};

/* The command, and the signals that are meant for it. */
struct command {
	pid_t pid, witness;
	int witness_input;
	int signal_fd;
	sigset_t old_mask;
	bool ended;
	int status;
};

struct discovery {
	int last_pid_fd;
	pid_t tried, last; /* ids up to the first were tried twice */
	pid_t *listed; /* in /proc at the last listing, in order */
	size_t nr_listed;
	uint64_t listed_at, previous_round;
};

struct notes {
	int fd;
	char *buffer;
	size_t size;
};

/* CPU time that may be spent on something, and is earned as the build runs. */
struct allowance {
	int64_t left, most;
};

struct watcher {
	struct watch public;
	struct watch_observer *observers;
	struct command command;
	struct discovery discovery;
	struct notes notes;
	struct allowance for_rounds, for_growth, for_sharing;

	pid_t self;
	char *top; /* our directory */
	uint64_t pid_namespace;
	uint64_t origin; /* the start, by CLOCK_BOOTTIME */
	uint64_t round; /* counts them */
	uint64_t shared_at; /* when shared pages were last divided */
	uint64_t sharing_interval, sharing_cost;
	bool sharing_changed;
	unsigned int nr_mapping_shared, nr_large_forked;
	uint32_t last_id;
	size_t room; /* in public.processes */
	int epoll_fd, oom_fd, highest_fd;
	uint64_t oom_kills_before;
};

/* NULL past the last. */
static inline struct tracked *tracked_at(const struct watcher *w, size_t index)
{
	return index < w->public.count ? (void *)w->public.processes[index] :
					 NULL;
}

#define for_each_tracked(p, w) \
	for (size_t index = 0; ((p) = tracked_at(w, index)); index++)

#define notify(w, event, ...)                                            \
	for (struct watch_observer *observer = (w)->observers; observer; \
	     observer = observer->next) {                                \
		if (observer->event)                                     \
			observer->event(observer, __VA_ARGS__);          \
	}

static inline bool is_running(const struct tracked *p)
{
	return p->seen.end == WATCH_RUNNING;
}

/* 0 if the clock cannot be read. */
static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	return clock_gettime(clock, &now) ? 0 :
					    now.tv_sec * SECOND + now.tv_nsec;
}

static inline uint64_t watch_time(const struct watcher *w)
{
	return clock_ns(CLOCK_BOOTTIME) - w->origin;
}

/* command.c */
void command_start(struct watcher *w, int (*become)(void *context),
		   void *context);
void command_take_signals(struct watcher *w);
void command_finish(struct watcher *w);

/* discover.c */
void discovery_start(struct watcher *w);
void discover(struct watcher *w);
void discovery_finish(struct watcher *w);

/* process.c */
struct tracked *process_find(const struct watcher *w, pid_t pid);
struct tracked *process_new(struct watcher *w, pid_t pid, pid_t parent_pid);
/* Takes over @text, names the job, and tells the observers. */
void process_announce(struct watcher *w, struct tracked *p, char *text,
		      size_t size);
void process_attach(struct watcher *w, pid_t pid, const struct proc_stat *stat);
/*
 * Returns @p, or the program that has taken its place. If that is already exiting,
 * its command is what it has @told us.
 */
struct tracked *process_follow_exec(struct watcher *w, struct tracked *p,
				    const char *told, size_t told_size);
void process_end(struct watcher *w, struct tracked *p, enum watch_end end,
		 int status);
void process_end_as(struct watcher *w, struct tracked *p, int wait_status);
void process_learn_end(struct watcher *w, struct tracked *p);
/* Reads its memory, and notices if it has ended or become another program. */
void process_look(struct watcher *w, struct tracked *p);
/* Reports and frees those that ended before this round, or @all. */
void processes_retire(struct watcher *w, bool all);

/* memory.c */
void memory_take(struct watcher *w, struct tracked *p,
		 const struct proc_status *status);
void memory_divide_shared(struct watcher *w);
void memory_add_up(struct watcher *w);

/* notes.c. The processes of the notes that were read can be discovered in between. */
void notes_read(struct watcher *w);
void notes_apply(struct watcher *w);

/* room.c. These keep public.oom_kills. */
void oom_counter_open(struct watcher *w);
void oom_counter_update(struct watcher *w);

#endif /* ASHLAR_TOOLS_WATCH_INTERNAL_H */

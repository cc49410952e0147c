/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Runs a command, and watches it and all that it starts from outside.
 *
 * The watcher stays as the command's parent and subreaper, and reads /proc. It
 * needs no privileges, and nothing inside the processes. It works in rounds: each
 * finds new processes, reads those that are due, and tells the observers. A process
 * that lives for less than a round may be missed, unless Ashlar is inside it and
 * sends notes; see watch_listen().
 *
 * Sizes are in bytes, and times in nanoseconds since the command was started.
 */
#ifndef ASHLAR_TOOLS_WATCH_WATCH_H
#define ASHLAR_TOOLS_WATCH_WATCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Rounds are this far apart while they cost more than their share. */
#define WATCH_THRIFTY_PERIOD UINT64_C(40000000)

enum watch_end {
	WATCH_RUNNING,
	WATCH_EXITED,
	WATCH_KILLED,
	WATCH_EXECUTED, /* the process went on as another program */
	WATCH_UNKNOWN, /* its parent took the status before we could read it */
};

/* One program in one process: exec ends one of these, and starts the next. */
struct watched {
	uint32_t id; /* counts from 1, and never comes again */
	pid_t pid, parent_pid;
	struct watched *parent; /* NULL once that has ended */

	char **command; /* ends with NULL, and has at least one word */
	char *directory; /* empty if we may not know */
	const char *program; /* the last part of command[0] */
	/* It was forked and has run no program yet, so the command is its parent's. */
	bool forked;

	/*
	 * The source file or output that it works on, relative to our directory, or
	 * NULL. A compiler's driver and its helpers have the same job, and share a
	 * @job_id. A process with no job has its own @id for that.
	 */
	char *job;
	uint32_t job_id;

	/* Its share of the total: anonymous and shared memory, each page once. */
	uint64_t memory, peak_memory;
	/* The resident set, with code and mapped files, as time(1) counts it. */
	uint64_t rss, peak_rss;
	/* How much it may have grown, at its last rate, between our last look and its end. */
	uint64_t doubt;
	uint64_t job_peak; /* the most memory that its job's processes had at once */
	uint64_t cpu; /* used by the process so far, without its children */
	uint64_t started, ended;

	/* One that is known only by its notes has ended before it is announced. */
	enum watch_end end;
	int status; /* the exit status or the signal; -1 if it is not known */
	/* It ended by exec, and was only the small first moment of the next program. */
	bool is_prelude;

	/* What Ashlar has told us from inside. */
	struct {
		bool present;
		int file; /* N of its file PID.N.stats, or -1 */
		int error; /* why it could not create that file */
		pid_t pid; /* in its own namespace */
	} inside;

	void *data; /* for the budget */
	/* For the recorder of ashlar heap. */
	struct {
		uint64_t peak_rss;
		uint8_t obstacle;
		bool has_waited, is_driver;
	} recorded;
};

struct watch;

/* Any function may be NULL. */
struct watch_observer {
	void (*started)(struct watch_observer *self, struct watched *process);
	/* @process is freed afterwards. Those still running at the end come here too. */
	void (*ended)(struct watch_observer *self, struct watched *process);
	/* A round is over, and the figures are as fresh as they get. */
	void (*round)(struct watch_observer *self, struct watch *watch);
	/* We got @signal, which the command has been or is being sent too. */
	void (*signalled)(struct watch_observer *self, int signal);
	/* See watch_note_wait(). */
	void (*waited)(struct watch_observer *self, struct watched *process,
		       uint64_t from, uint64_t to);
	struct watch_observer *next;
};

struct watch {
	/* The live processes, the oldest first. */
	struct watched **processes;
	size_t count;
	pid_t command_pid;

	uint64_t now; /* the time of this round */
	uint64_t total; /* the sum of the processes' memory */
	uint64_t cpu; /* used by all processes, as far as we saw */
	uint64_t oom_kills; /* in our cgroup or else the machine, since the start */
	/* The largest peak RSS among all that were waited for, by the kernel's count. */
	uint64_t largest_reaped;

	/*
	 * The time between rounds, which an observer may change. Rounds come sooner
	 * while a process grows fast, and later if they cost more than their share
	 * of the CPU time that the build uses, unless @urgent is set.
	 */
	uint64_t period;
	bool urgent;

	/* An observer sets this if each process's peak matters, and not just the total. */
	bool needs_peaks;
	/* While this is set, a process that grows fast gets no extra looks. */
	bool is_rough;
};

struct watch *watch_create(void);
void watch_observe(struct watch *watch, struct watch_observer *observer);

/* Takes the notes that the library writes to the FIFO @fd; see watch-note.h. */
void watch_listen(struct watch *watch, int fd);

/*
 * Forks, and calls @become in the child, whose result is the exit status if it
 * returns. Watches until that child has ended, and no longer: a daemon that it
 * leaves is not waited for. Signals are passed on, and we stop when the command
 * does. Frees nothing but the processes, and returns the status of waitpid().
 */
int watch_run(struct watch *watch, int (*become)(void *context), void *context);

/* Tells the observers that @process was held back for this time. */
void watch_note_wait(struct watch *watch, struct watched *process,
		     uint64_t from, uint64_t to);

void watch_destroy(struct watch *watch);

/* Ends this process as the command ended, by the same status or signal. */
_Noreturn void watch_exit_as(int status);

/* The memory that a command started now could take before the OOM killer comes. */
struct room {
	uint64_t bytes; /* 0 if it is not known */
	bool of_cgroup; /* a cgroup's limit is nearer than the machine's */
};

struct room watch_room(void);

#endif /* ASHLAR_TOOLS_WATCH_WATCH_H */

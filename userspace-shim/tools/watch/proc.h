/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Reading /proc. Each function fails, or gives nothing, once the process is gone. */
#ifndef ASHLAR_TOOLS_WATCH_PROC_H
#define ASHLAR_TOOLS_WATCH_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct proc_stat {
	char name[16];
	char state;
	pid_t parent;
	bool forked; /* it has not called exec since */
	bool is_thread;
	bool is_zombie; /* all its threads have ended, and not only the first */
	bool is_loading; /* it is in the middle of exec */
	uint64_t started; /* nanoseconds since boot, to a clock tick */
	/* These are 0 unless we may inspect the process. */
	uint64_t stack, arguments; /* exec puts its tables between them */
	int exit_status;
};

struct proc_status {
	char name[16];
	char state;
	bool has_memory; /* false from early in its exit on */
	unsigned int threads;
	uint64_t pending; /* a bit for each signal that waits for the whole process */
	uid_t user;
	pid_t inner_pid; /* in its own namespace, or 0 if that is ours */
	uint64_t peak_rss, rss, size, code, files;
	uint64_t anonymous; /* with what is swapped out */
	uint64_t shared;
};

static inline bool is_pending(const struct proc_status *status, int signal)
{
	return status->pending >> (signal - 1) & 1;
}

/* The whole of a small file, in a buffer that the next call reuses; or NULL. */
char *proc_text(int fd);
char *proc_text_of(const char *path);

/* The number after @key at the start of a line of such a @text; or 0. */
uint64_t proc_number(const char *text, const char *key);

int proc_open(pid_t pid, const char *name);
bool proc_stat(pid_t pid, struct proc_stat *stat);

/* @fd is the process's open status file, or -1. */
bool proc_status(pid_t pid, int fd, struct proc_status *status);

/* Its anonymous and shared memory, with each page divided among its users. Slow. */
bool proc_proportional(pid_t pid, uint64_t *bytes);

/* A new string of the directory and the command, with a NUL after each word. */
char *proc_command(pid_t pid, size_t *size);

/* The inode of its namespace of process ids, or 0. */
uint64_t proc_namespace(pid_t pid);

#endif /* ASHLAR_TOOLS_WATCH_PROC_H */

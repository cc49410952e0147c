/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* ashlar stat: shows a counter file, a statistics file or a directory. */
#ifndef ASHLAR_TOOLS_STAT_STAT_H
#define ASHLAR_TOOLS_STAT_STAT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "../../format/stats-format.h"

/* A line of the latest table, with the same line of the peak's. */
struct usage {
	struct stats_row now; /* has the name, even if nothing is in use */
	struct stats_row at_peak;
};

struct process {
	char *path;
	const char *state; /* "running", "exited", "abrupt" or "unknown" */
	bool executed; /* it exited by becoming another program */
	bool has_memory; /* not in files of version 1 */
	uint32_t pid, parent;
	uint64_t started;
	struct stats_totals totals;
	struct stats_memory memory;
	char *directory; /* owns the strings of @command too */
	const char **command; /* ends with NULL */
	struct usage *usage; /* the largest at the peak first */
	size_t nr_usage;
};

/* The largest first. */
struct ranking {
	struct process *processes; /* NULL if the directory could not be read */
	size_t count;
};

struct mapped_file {
	void *bytes;
	size_t size;
	bool locked; /* by the process that is writing it */
};

struct counter {
	const char *name;
	uint64_t value;
};

struct view {
	FILE *out;
	unsigned int columns;
	bool json;
};

struct stack_options {
	bool table, folded;
	const char *pprof, *svg, *at;
};

struct profile;

/* command.c. A terminal that does not say is taken to be wide. */
struct winsize terminal_size(int fd);

/* files.c. Those that read complain of each bad file, and then return false. */
int map_file(const char *path, struct mapped_file *file);
void unmap_file(struct mapped_file *file);
bool refuse(const char *path, int error);
bool is_directory(const char *path);
bool has_stats_suffix(const char *name);
bool ranking_read(struct ranking *ranking, const char *directory);
void ranking_free(struct ranking *ranking);
bool stacks_read(struct profile *profile, const char *path);

/* stacks.c */
bool show_stacks(const struct stack_options *options, bool json,
		 const char *path);

/*
 * parse.c. Both fail with a negative errno of ashlar_counters_open().
 * counters_parse() returns their number, and the names stay in @file.
 */
int counters_parse(struct counter **counters, const void *file, size_t size);
int process_parse(struct process *process, const void *file, size_t size,
		  bool running);
void process_free(struct process *process);
bool process_is_abrupt(const struct process *process);
bool process_end_is_unknown(const struct process *process);
/* What it is ranked by: its peak RSS, if that is known. */
uint64_t process_peak(const struct process *process);
const char *usage_kind(const struct usage *usage);

/* table.c */
void table_counters(const struct view *view, const struct counter *counters,
		    size_t count);
void table_process(const struct view *view, const struct process *process);
void table_ranking(const struct view *view, const struct process *processes,
		   size_t count);
/* The ranking alone: the @most largest, and as many of those that were killed. */
void table_ranks(const struct view *view, const struct process *processes,
		 size_t count, size_t most);
/* A command in about @room columns. */
void table_command(FILE *out, const char **command, size_t room);

/* json.c */
void json_counters(const struct view *view, const struct counter *counters,
		   size_t count);
void json_process(const struct view *view, const struct process *process);
void json_ranking(const struct view *view, const struct process *processes,
		  size_t count);

#endif /* ASHLAR_TOOLS_STAT_STAT_H */

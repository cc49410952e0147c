/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* ashlar stat: shows a counter file, a statistics file or a directory. */
#ifndef ASHLAR_TOOLS_STAT_STAT_H
#define ASHLAR_TOOLS_STAT_STAT_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "../../lib/format/build-record.h"
#include "../../lib/format/stats-format.h"

/* A line of the latest table, with the same line of the peak's. */
struct usage {
	struct stats_row now; /* has the name, even if nothing is in use */
	struct stats_row at_peak;
};

/* What a statistics file says of a process, or the record of a build, or both. */
struct process {
	char *path; /* of the statistics file, or NULL */
	const char *state; /* "running", "exited", "abrupt" or "unknown" */
	bool executed; /* it exited by becoming another program */
	bool has_memory; /* not in files of version 1 */
	uint32_t pid, parent;
	uint64_t started;
	struct stats_totals totals;
	struct stats_memory memory;
	char *directory; /* owns the strings of @command too */
	char **command; /* ends with NULL */
	char *job; /* or NULL */
	struct usage *usage; /* the largest at the peak first */
	size_t nr_usage;

	/* The rest is from the record. */
	bool is_watched;
	bool met_oom_killer; /* it ended when that struck, by SIGKILL or unseen */
	uint32_t order; /* of its entry */
	struct entry_process seen;
	uint64_t at_worst; /* its memory at the build's worst moment */
};

/* The largest first. */
struct ranking {
	struct process *processes; /* NULL if the directory could not be read */
	size_t count;
	struct build *build; /* NULL without a record */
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

struct build;
struct profile;

/* command.c. A terminal that does not say is taken to be wide. */
struct winsize terminal_size(int fd);

/* files.c. Those that read complain of each bad file, and then return false. */
int map_file(const char *path, struct mapped_file *file);
void unmap_file(struct mapped_file *file);
bool refuse(const char *path, int error);
bool is_directory(const char *path);
bool has_stats_suffix(const char *name);
bool has_record_suffix(const char *name);
/* The number N of the latest N.build in @directory, or -1. */
int latest_record(const char *directory);
/* @path is a directory, of whose records the latest counts; or one record. */
bool ranking_read(struct ranking *ranking, const char *path);
/* The record at @path and its files alone, for at most @most telling processes. */
bool ranking_read_record(struct ranking *ranking, const char *path,
			 size_t most);
void ranking_free(struct ranking *ranking);
bool stacks_read(struct profile *profile, const char *path);

/* stacks.c. An output of "-" is standard output. Both die of a failure. */
FILE *output_open(const char *option, const char *path);
void output_close(FILE *out, const char *path);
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
/* Fills in what the record knows better than the file. */
void process_take_seen(struct process *process, const struct build *build);
bool process_peak_is_in_doubt(const struct process *process);
/* What it is ranked by: its peak RSS, if that is known. */
uint64_t process_peak(const struct process *process);
const char *usage_kind(const struct usage *usage);

/* table.c */
void table_counters(const struct view *view, const struct counter *counters,
		    size_t count);
void table_process(const struct view *view, const struct process *process);
void table_ranking(const struct view *view, const struct ranking *ranking);
/* The ranks alone, in a few lines: @rows, of which some go to killed processes. */
void table_brief(const struct view *view, const struct ranking *ranking,
		 size_t rows);

/* words.c. Those that return a string make a new one. */
char *command_text(char *const *command);
/* The program and its job, or else the command. */
char *process_label(const struct process *process);
/* The same in about @room columns. */
void table_label(FILE *out, const struct process *process, size_t room);
/* The command if it fits @room, or else the program and its job. */
void table_command(FILE *out, const struct process *process, size_t room);
/* For a watched process that has no file: the end of a sentence. */
char *why_no_stacks(const struct process *process);

/* json.c */
void json_counters(const struct view *view, const struct counter *counters,
		   size_t count);
void json_process(const struct view *view, const struct process *process);
void json_ranking(const struct view *view, const struct ranking *ranking);

#endif /* ASHLAR_TOOLS_STAT_STAT_H */

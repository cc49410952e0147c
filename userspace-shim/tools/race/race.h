/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * ashlar race. Each contender meets the baseline in a match of several rounds,
 * and a round runs the command once on either side.
 */
#ifndef ASHLAR_TOOLS_RACE_RACE_H
#define ASHLAR_TOOLS_RACE_RACE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "interval.h"

#define MAX_CONTENDERS 64
#define MAX_ROUNDS 100000

/* What one run of the command cost. */
struct sample {
	double wall, cpu; /* seconds */
	double peak; /* resident bytes of its largest process */
	double user; /* the part of @cpu outside the kernel */
	bool read_disk;
};

struct round {
	struct sample baseline, contender;
};

/* One measure of a match. */
struct score {
	struct interval ratio;
	double baseline, contender; /* typical values */
	int verdict; /* as from interval_verdict() */
};

/* What a run wrote: its standard output, then its output file. */
struct digest {
	size_t size;
	uint64_t hash;
};

struct contender {
	const char *name;
	char **command;
	const char *program; /* the command's file; NULL to search our PATH */
	const char *output; /* a file that it must write */
	const char *dash_o; /* the word after -o, which may be such a file */
	struct digest digest;
	const char *library; /* NULL for the C library's own malloc */
	char **environment;
	bool races; /* has a match against the baseline */
	bool optional; /* skipped, and no error, if it is not usable */
	const char *unusable; /* why it was skipped */
	struct sample first; /* its first run; zero before that */
	struct round *rounds;
	struct score time, memory;
};

enum method {
	METHOD_UNDECIDED,
	METHOD_DUEL,
	METHOD_TURNS
};

struct race {
	bool of_commands; /* each contender has its own, and no library */
	bool compares_output;
	const char *prepare; /* shell command to run before each run */
	bool scratch; /* each run starts in an empty directory */
	const char *input;
	enum method method;
	unsigned int rounds;
	int warmup; /* untimed rounds before each match */
	double idle; /* seconds before each timed run; 0 for a warm race */
	double expected_round; /* seconds, by the trial run; 0 without one */
	int cpu; /* where to run, or -1 for anywhere */
	bool json, quiet, unchecked;
	struct contender *baseline;
	struct contender field[MAX_CONTENDERS];
	unsigned int entered;
};

#define for_each_contender(c, race)                           \
	for (__typeof__(&(race)->field[0]) c = (race)->field; \
	     c < (race)->field + (race)->entered; c++)

/* options.c */
void race_parse(struct race *race, int argc, char **argv);

/* field.c: who races. */
struct contender *field_add(struct race *race, const char *name,
			    const char *library);
void field_enter_known(struct race *race);
void field_enter(struct race *race, const char *spec);
void field_select(struct race *race, const char *names);
void field_set_variable(struct race *race, const char *spec);
void field_set_output(struct race *race, const char *spec);
struct contender *field_find(struct race *race, const char *name);
void field_check(struct race *race);
int field_probe(void);
void contender_setenv(struct contender *c, const char *assignment);
const char *contender_getenv(const struct contender *c, const char *prefix);

/* commands.c */
void commands_enter(struct race *race, const char *spec);
void commands_check(struct race *race);

/* output.c: an untimed run whose output is kept, and must be the baseline's. */
void output_record(const struct race *race, struct contender *c,
		   struct sample *sample);
void output_compare(const struct race *race, const struct contender *c);

/* measure.c: running the command. A run that fails ends the race. */
/* A copy of the list @old with "NAME=VALUE" in place of any earlier NAME. */
char **environment_with(char **old, const char *assignment);
void runs_begin(void);
void runs_pin(int cpu);
int run_captured(char **argv, char **environment, FILE *output);
void run_prepare(const struct race *race, int lane);
void run_once(const struct race *race, const struct contender *contender,
	      int output, struct sample *sample);
void run_round(const struct race *race, const struct contender *contender,
	       double idle, bool swap, struct round *round);

/* scratch.c. Until scratch_begin(), the others do nothing. */
void scratch_begin(struct race *race);
void scratch_renew(int lane);
/* Changes our own directory to that of @lane, and returns it. */
const char *scratch_enter(int lane);
void scratch_end(void);

/* progress.c. A negative @round is a warm-up. */
double clock_seconds(void);
void progress_trial(const struct race *race);
void progress_round(const struct race *race, const struct contender *contender,
		    int round);
void progress_end(void);

/* report.c */
void report_table(const struct race *race);
void report_json(const struct race *race);
void report_json_failure(const char *name);

#endif

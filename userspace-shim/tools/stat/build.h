/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* A whole build, as "ashlar heap" has recorded it, and the ways to show it. */
#ifndef ASHLAR_TOOLS_STAT_BUILD_H
#define ASHLAR_TOOLS_STAT_BUILD_H

#include "../../lib/format/build-record.h"
#include "stat.h"

/* The processes that served one source file or output. */
struct job {
	const struct process *largest;
	uint32_t id;
	uint64_t started, ended;
	uint64_t peak; /* of their memory together */
	uint64_t at_worst; /* their memory at the build's worst moment */
	uint64_t waited;
	bool killed;
	unsigned int lane; /* see jobs_assign_lanes() */
};

struct build {
	struct record_header header;
	struct entry_end end; /* if the record has none, what was seen so far */
	bool is_finished, is_live;
	bool is_abridged; /* the least telling processes were left out */
	char *directory; /* owns the strings of @command too */
	char **command;

	struct entry_peak *worst;
	size_t nr_shares;
	struct entry_total *totals;
	struct entry_wait *waits;
	struct entry_oom_kill *oom_kills;
	size_t nr_totals, nr_waits, nr_oom_kills;
	uint32_t nr_entries; /* of processes */

	/* In the order of their ids. */
	struct job *jobs;
	size_t nr_jobs;
};

/* How many jobs could run at once in the memory that was free at the start. */
struct fit {
	size_t count;
	bool all; /* every job of the build */
	uint64_t bytes; /* that they would take */
};

static inline double seconds(uint64_t nanoseconds)
{
	return nanoseconds / 1e9;
}

struct stats_name {
	char text[32];
};

static inline struct stats_name stats_name_of(const struct entry_process *seen)
{
	struct stats_name name;

	snprintf(name.text, sizeof(name.text), "%u.%d" STATS_SUFFIX,
		 seen->file_pid, seen->file_number);
	return name;
}

/*
 * record.c. Fills @ranking with the build and at most @most processes, of which the
 * least telling are left out. It reads no statistics file. Returns a negative errno
 * of ashlar_counters_open(), or 0.
 */
int record_parse(struct ranking *ranking, FILE *in, size_t most);
void build_free(struct build *build);

/* jobs.c. The first is called once the processes are in their final places. */
void jobs_collect(struct ranking *ranking);
struct job *job_by_id(const struct build *build, uint32_t id);
/* A new array of the jobs that ran at the worst moment, the largest first. */
const struct job **jobs_at_worst(const struct build *build, size_t *count);
struct fit jobs_fit(const struct build *build);
/* Sorts @jobs by their start, and gives each a lane that is free. Returns the lanes. */
unsigned int jobs_assign_lanes(struct job **jobs, size_t count);

/* summary.c. The worst moment with @rows jobs, and the -j. Returns its lines. */
unsigned int summary_write(const struct view *view,
			   const struct ranking *ranking, size_t rows);

/* A file for each. */
void timeline_write(FILE *out, const struct ranking *ranking);
void trace_write(FILE *out, const struct ranking *ranking);

/* against.c. Returns the exit status. A negative @allowed lets any growth pass. */
int compare_runs(const struct view *view, const char *old, const char *new,
		 double allowed);

#endif /* ASHLAR_TOOLS_STAT_BUILD_H */

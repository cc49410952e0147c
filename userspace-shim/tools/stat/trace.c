// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar stat --trace: the build in the trace event format, which Perfetto opens.
 * The total is a counter, and each job is a slice in a lane that stands for a thread.
 */
#include <stdlib.h>

#include "../common/json.h"
#include "../common/text.h"
#include "build.h"

#define MICROSECONDS(time) ((time) / 1000)

static void open_event(struct json *json, const char *phase, const char *name,
		       unsigned int lane, uint64_t time)
{
	json_object(json, NULL);
	json_string(json, "ph", phase);
	json_string(json, "name", name);
	json_number(json, "pid", 1);
	json_number(json, "tid", lane + 2);
	json_number(json, "ts", MICROSECONDS(time));
}

static void open_slice(struct json *json, const char *name, unsigned int lane,
		       uint64_t from, uint64_t to)
{
	open_event(json, "X", name, lane, from);
	json_number(json, "dur", MICROSECONDS(to) - MICROSECONDS(from));
}

/* Frees @name. */
static void put_name(struct json *json, const char *what, unsigned int lane,
		     char *name)
{
	open_event(json, "M", what, lane, 0);
	json_object(json, "args");
	json_string(json, "name", name);
	json_end(json);
	json_end(json);
	free(name);
}

static void put_job(struct json *json, const struct job *job)
{
	const struct process *process = job->largest;
	char *label = process_label(process),
	     *command = command_text(process->command);

	open_slice(json, label, job->lane, job->started, job->ended);
	json_string(json, "cat", "job");
	json_object(json, "args");
	json_number(json, "peak_memory", job->peak);
	json_number(json, "peak_rss", process_peak(process));
	json_number(json, "pid", process->pid);
	json_string(json, "state", process->state);
	json_string(json, "command", command);
	json_end(json);
	json_end(json);
	free(label);
	free(command);
}

static void put_total(struct json *json, uint64_t time, uint64_t bytes)
{
	open_event(json, "C", "memory", 0, time);
	json_object(json, "args");
	json_number(json, "bytes", bytes);
	json_end(json);
	json_end(json);
}

static void put_instant(struct json *json, const char *name, uint64_t time)
{
	open_event(json, "i", name, 0, time);
	json_string(json, "s", "p");
	json_end(json);
}

static void put_jobs(struct json *json, const struct build *build)
{
	struct job **jobs = zeroed_array(build->nr_jobs, sizeof(*jobs));

	for (size_t i = 0; i < build->nr_jobs; i++)
		jobs[i] = &build->jobs[i];
	for (unsigned int lane = jobs_assign_lanes(jobs, build->nr_jobs);
	     lane--;)
		put_name(json, "thread_name", lane, text_format("jobs"));
	for (size_t i = 0; i < build->nr_jobs; i++)
		put_job(json, jobs[i]);
	free(jobs);
	for (size_t i = 0; i < build->nr_waits; i++) {
		const struct entry_wait *wait = &build->waits[i];
		const struct job *job = job_by_id(build, wait->job_id);

		if (!job || wait->from >= wait->to)
			continue;
		open_slice(json, "waiting for memory", job->lane, wait->from,
			   wait->to);
		json_string(json, "cat", "wait");
		json_end(json);
	}
}

void trace_write(FILE *out, const struct ranking *ranking)
{
	const struct build *build = ranking->build;
	struct json json = { .out = out };

	json_object(&json, NULL);
	json_string(&json, "displayTimeUnit", "ms");
	json_array(&json, "traceEvents");
	put_name(&json, "process_name", 0, command_text(build->command));
	put_jobs(&json, build);
	/* An entry covers the time before it, and a counter's value the time after. */
	for (size_t i = 0; i < build->nr_totals; i++)
		put_total(&json, i ? build->totals[i - 1].time : 0,
			  build->totals[i].bytes);
	put_total(&json, build->end.time, 0);
	put_instant(&json, "worst moment", build->worst->time);
	for (size_t i = 0; i < build->nr_oom_kills; i++)
		put_instant(&json, "OOM killer", build->oom_kills[i].time);
	json_end(&json);
	json_end(&json);
}

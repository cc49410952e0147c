// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --json: one document on one line, so that --watch streams. */
#include <stdlib.h>

#include "../common/json.h"
#include "build.h"

void json_counters(const struct view *view, const struct counter *counters,
		   size_t count)
{
	struct json json = { .out = view->out };

	json_object(&json, NULL);
	json_object(&json, "counters");
	for (size_t i = 0; i < count; i++)
		json_number(&json, counters[i].name, counters[i].value);
	json_end(&json);
	json_end(&json);
}

static void write_usage(struct json *json, const struct usage *usage)
{
	json_object(json, NULL);
	json_string(json, "kind", usage_kind(usage));
	json_name(json, "name", usage->now.name);
	json_number(json, "object_size", usage->now.object_size);
	json_number(json, "objects", usage->now.objects);
	json_number(json, "used", usage->now.used);
	json_number(json, "reserved", usage->now.reserved);
	json_number(json, "objects_at_peak", usage->at_peak.objects);
	json_number(json, "used_at_peak", usage->at_peak.used);
	json_number(json, "reserved_at_peak", usage->at_peak.reserved);
	json_end(json);
}

static void write_totals(struct json *json, const struct process *process)
{
	json_number(json, "peak", process->totals.peak);
	json_number(json, "held", process->totals.held);
	json_number(json, "used", process->totals.used);
	json_number(json, "resident", process->totals.resident);
	json_number(json, "mapped", process->totals.mapped);
	json_number(json, "huge", process->totals.huge);
	if (!process->has_memory)
		return;
	json_number(json, "ashlar_at_peak", process->memory.ashlar_at_peak);
	json_number(json, "collected_at_peak",
		    process->memory.collected_at_peak);
	json_number(json, "collected", process->memory.collected);
}

/* What only the watcher knows. */
static void write_seen(struct json *json, const struct process *process)
{
	const struct entry_process *seen = &process->seen;
	char *why = process->path ? NULL : why_no_stacks(process);

	if (seen->state != ENTRY_RUNNING)
		json_number(json, "ended_ns",
			    process->started + seen->ended - seen->started);
	if (seen->status >= 0)
		json_number(json,
			    seen->state == ENTRY_KILLED ? "signal" : "status",
			    seen->status);
	json_bool(json, "oom_killed",
		  process->met_oom_killer && process_is_abrupt(process));
	json_number(json, "peak_memory", seen->peak_memory);
	json_number(json, "cpu_ns", seen->cpu);
	json_string(json, "no_stacks", why);
	free(why);
}

static void write_process(struct json *json, const struct process *process)
{
	json_object(json, NULL);
	json_string(json, "file", process->path);
	json_number(json, "pid", process->pid);
	json_number(json, "parent", process->parent);
	json_number(json, "started_ns", process->started);
	json_string(json, "state", process->state);
	json_string(json, "directory", process->directory);
	json_words(json, "command", process->command);
	json_string(json, "job", process->job);
	if (process->path)
		write_totals(json, process);
	if (process->has_memory) {
		json_number(json, "peak_rss", process->memory.peak_rss);
		json_bool(json, "peak_may_be_higher",
			  process_peak_is_in_doubt(process));
		json_number(json, "rss", process->memory.rss);
		json_bool(json, "exec", process->executed);
	}
	if (process->is_watched)
		write_seen(json, process);
	json_array(json, "usage");
	for (size_t i = 0; i < process->nr_usage; i++)
		write_usage(json, &process->usage[i]);
	json_end(json);
	json_end(json);
}

void json_process(const struct view *view, const struct process *process)
{
	write_process(&(struct json){ .out = view->out }, process);
}

static void write_overlap(struct json *json, const struct build *build)
{
	size_t count;
	const struct job **jobs = jobs_at_worst(build, &count);

	json_array(json, "at_peak");
	for (size_t i = 0; i < count; i++) {
		json_object(json, NULL);
		json_string(json, "job", jobs[i]->largest->job);
		json_number(json, "pid", jobs[i]->largest->pid);
		json_number(json, "bytes", jobs[i]->at_worst);
		json_end(json);
	}
	json_end(json);
	free(jobs);
}

static void write_build(struct json *json, const struct build *build)
{
	struct fit fit = jobs_fit(build);

	json_object(json, "build");
	json_number(json, "peak", build->worst->bytes);
	json_number(json, "peak_ns",
		    build->header.started + build->worst->time);
	write_overlap(json, build);
	json_string(json, "directory", build->directory);
	json_words(json, "command", build->command);
	json_number(json, "started_ns", build->header.started);
	json_number(json, "ended_ns", build->header.started + build->end.time);
	json_bool(json, "finished", build->is_finished);
	json_number(json, "free", build->header.room);
	json_string(json, "free_in",
		    build->header.room_is_cgroups ? "cgroup" : "machine");
	json_number(json, "jobs_that_fit", fit.count);
	json_bool(json, "all_jobs_fit", fit.all);
	json_number(json, "oom_kills",
		    build->nr_oom_kills ?
			    build->oom_kills[build->nr_oom_kills - 1].count :
			    0);
	json_number(json, "largest_rss", build->end.largest_rss);
	json_number(json, "cpu_ns", build->end.build_cpu);
	json_number(json, "watcher_cpu_ns", build->end.watcher_cpu);
	json_end(json);
}

void json_ranking(const struct view *view, const struct ranking *ranking)
{
	struct json json = { .out = view->out };

	json_object(&json, NULL);
	if (ranking->build)
		write_build(&json, ranking->build);
	json_array(&json, "processes");
	for (size_t i = 0; i < ranking->count; i++)
		write_process(&json, &ranking->processes[i]);
	json_end(&json);
	json_end(&json);
}

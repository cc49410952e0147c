// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --json: one document on one line, so that --watch streams. */
#include <inttypes.h>

#include "stat.h"
#include "../common/text.h"

static void string(FILE *out, const char *before, const char *text)
{
	fputs(before, out);
	text_json(out, text);
}

static void number(FILE *out, const char *key, uint64_t value)
{
	fprintf(out, ", \"%s\": %" PRIu64, key, value);
}

void json_counters(const struct view *view, const struct counter *counters,
		   size_t count)
{
	fputs("{\"counters\": {", view->out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ", " : "", view->out);
		text_json_name(view->out, counters[i].name);
		fprintf(view->out, ": %" PRIu64, counters[i].value);
	}
	fputs("}}\n", view->out);
}

static void write_usage(FILE *out, const struct usage *usage)
{
	string(out, "{\"kind\": ", usage_kind(usage));
	fputs(", \"name\": ", out);
	text_json_name(out, usage->now.name);
	number(out, "object_size", usage->now.object_size);
	number(out, "objects", usage->now.objects);
	number(out, "used", usage->now.used);
	number(out, "reserved", usage->now.reserved);
	number(out, "objects_at_peak", usage->at_peak.objects);
	number(out, "used_at_peak", usage->at_peak.used);
	number(out, "reserved_at_peak", usage->at_peak.reserved);
	fputc('}', out);
}

static void write_memory(FILE *out, const struct process *process)
{
	number(out, "peak_rss", process->memory.peak_rss);
	number(out, "rss", process->memory.rss);
	number(out, "ashlar_at_peak", process->memory.ashlar_at_peak);
	number(out, "collected_at_peak", process->memory.collected_at_peak);
	number(out, "collected", process->memory.collected);
	fprintf(out, ", \"exec\": %s", process->executed ? "true" : "false");
}

static void write_process(FILE *out, const struct process *process)
{
	string(out, "{\"file\": ", process->path);
	number(out, "pid", process->pid);
	number(out, "parent", process->parent);
	number(out, "started_ns", process->started);
	string(out, ", \"state\": ", process->state);
	string(out, ", \"directory\": ", process->directory);
	fputs(", \"command\": [", out);
	for (size_t i = 0; process->command[i]; i++)
		string(out, i ? ", " : "", process->command[i]);
	fputc(']', out);
	number(out, "peak", process->totals.peak);
	number(out, "held", process->totals.held);
	number(out, "used", process->totals.used);
	number(out, "resident", process->totals.resident);
	number(out, "mapped", process->totals.mapped);
	number(out, "huge", process->totals.huge);
	if (process->has_memory)
		write_memory(out, process);
	fputs(", \"usage\": [", out);
	for (size_t i = 0; i < process->nr_usage; i++) {
		fputs(i ? ", " : "", out);
		write_usage(out, &process->usage[i]);
	}
	fputs("]}", out);
}

void json_process(const struct view *view, const struct process *process)
{
	write_process(view->out, process);
	fputc('\n', view->out);
}

void json_ranking(const struct view *view, const struct process *processes,
		  size_t count)
{
	fputs("{\"processes\": [", view->out);
	for (size_t i = 0; i < count; i++) {
		fputs(i ? ", " : "", view->out);
		write_process(view->out, &processes[i]);
	}
	fputs("]}\n", view->out);
}

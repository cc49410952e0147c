// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From the bytes of a counter or statistics file to what is shown of it. */
#include <ashlar/stats.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../lib/format/counter-format.h"
#include "../common/job.h"
#include "../common/text.h"
#include "build.h"

/* Names lie in the file in the order in which they were added. */
static int by_age(const void *left, const void *right)
{
	const struct counter *a = left, *b = right;

	return (a->name > b->name) - (a->name < b->name);
}

static int by_name(const void *left, const void *right)
{
	const struct counter *a = left, *b = right;

	return strcmp(a->name, b->name) ?: by_age(a, b);
}

/* Two processes can add one name twice, if one of them loses the file's lock. */
static size_t add_up_repeats(struct counter *counters, size_t count)
{
	size_t kept = 0;

	qsort(counters, count, sizeof(*counters), by_name);
	for (size_t i = 0; i < count; i++) {
		if (kept && !strcmp(counters[kept - 1].name, counters[i].name))
			counters[kept - 1].value += counters[i].value;
		else
			counters[kept++] = counters[i];
	}
	qsort(counters, kept, sizeof(*counters), by_age);
	return kept;
}

int counters_parse(struct counter **counters, const void *file, size_t size)
{
	int capacity = ashlar_counter_file_check(file, size);
	uint32_t count;

	if (capacity < 0)
		return capacity;
	count = counter_count(file, capacity);
	*counters = resize_array(NULL, count, sizeof(**counters));
	for (uint32_t i = 0; i < count; i++) {
		(*counters)[i].name = counter_name(file, capacity, i);
		(*counters)[i].value = __atomic_load_n(counter_value(file, i),
						       __ATOMIC_RELAXED);
	}
	return add_up_repeats(*counters, count);
}

const char *usage_kind(const struct usage *usage)
{
	switch (usage->now.kind) {
	case ASHLAR_USAGE_CLASS:
		return "class";
	case ASHLAR_USAGE_LARGE:
		return "large";
	case ASHLAR_USAGE_CACHE:
		return "cache";
	case ASHLAR_USAGE_ARENA:
		return "arena";
	default:
		return "other";
	}
}

static void split_text(struct process *process, const struct stats_file *file)
{
	char *text = resize_array(NULL, file->text_size, 1);
	size_t skipped = strlen(file->text) + 1;
	struct job_words words;

	process->directory = memcpy(text, file->text, file->text_size);
	process->command = job_split(text + skipped, file->text_size - skipped);
	words = job_words(process->command);
	if (job_word(&words))
		process->job = text_format("%s", job_word(&words));
}

static struct usage *find_usage(struct process *process,
				const struct stats_row *row)
{
	struct usage *usage = process->usage;

	for (; usage < process->usage + process->nr_usage; usage++)
		if (usage->now.kind == row->kind &&
		    usage->now.object_size == row->object_size &&
		    !strcmp(usage->now.name, row->name))
			return usage;
	process->nr_usage++;
	*usage = (struct usage){ .now = *row };
	usage->now.objects = 0;
	usage->now.used = 0;
	usage->now.reserved = 0;
	return usage;
}

static int larger_first(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

static int by_size(const void *left, const void *right)
{
	const struct usage *a = left, *b = right;
	int order = larger_first(a->at_peak.used, b->at_peak.used);

	if (!order)
		order = larger_first(a->now.used, b->now.used);
	return order ?: strverscmp(a->now.name, b->now.name);
}

static void join_tables(struct process *process, const struct stats_file *file)
{
	const struct stats_table *now, *peak;

	now = &file->tables[stats_latest_table(file->shown)];
	peak = &file->tables[stats_peak_table(file->shown)];
	process->usage = resize_array(NULL, now->nr_rows + peak->nr_rows + 1,
				      sizeof(*process->usage));
	for (uint32_t i = 0; i < now->nr_rows; i++)
		find_usage(process, &now->rows[i])->now = now->rows[i];
	for (uint32_t i = 0; i < peak->nr_rows; i++)
		find_usage(process, &peak->rows[i])->at_peak = peak->rows[i];
	qsort(process->usage, process->nr_usage, sizeof(*process->usage),
	      by_size);
}

int process_parse(struct process *process, const void *file, size_t size,
		  bool running)
{
	static struct stats_file copy;
	int error = ashlar_stats_file_read(file, size, &copy);

	if (error)
		return error;
	*process = (struct process){
		.state = running ? "running" : "abrupt",
		.pid = copy.pid,
		.parent = copy.parent,
		.started = copy.started,
		.totals = copy.totals,
		.has_memory = copy.version > 1,
		.memory = copy.memory,
		.executed = copy.version > 1 && copy.end == STATS_EXECUTED,
	};
	if (copy.end != STATS_NOT_ENDED)
		process->state = "exited";
	else if (!running && copy.flags & STATS_MARKS_ONLY_EXIT)
		process->state = "unknown";
	split_text(process, &copy);
	join_tables(process, &copy);
	return 0;
}

void process_take_seen(struct process *process, const struct build *build)
{
	const struct entry_process *seen = &process->seen;
	struct stats_memory *memory = &process->memory;
	bool has_exited = process->path && !strcmp(process->state, "exited");

	process->pid = seen->pid;
	process->parent = seen->parent;
	process->started = build->header.started + seen->started;
	process->has_memory = true;
	/* It has filled its heap since it last looked at itself. */
	if (!has_exited && seen->peak_rss > memory->peak_rss + (2 << 20))
		memory->ashlar_at_peak =
			MIN(process->totals.peak,
			    seen->peak_memory - MIN(seen->peak_memory,
						    memory->collected_at_peak));
	memory->peak_rss = MAX(memory->peak_rss, seen->peak_rss);
	if (!has_exited)
		memory->rss = seen->rss ?: memory->rss;
	process->executed = seen->state == ENTRY_EXECUTED;
	if (seen->state == ENTRY_KILLED)
		process->state = "abrupt";
	else if (seen->state == ENTRY_EXITED || process->executed || has_exited)
		process->state = "exited";
	else if (seen->state == ENTRY_RUNNING &&
		 (build->is_finished || build->is_live))
		process->state = "running";
	else
		process->state = "unknown";
}

/* The watcher says how much it may have missed. A file alone cannot. */
bool process_peak_is_in_doubt(const struct process *process)
{
	if (!process->is_watched || process->seen.state == ENTRY_RUNNING)
		return process_end_is_unknown(process);
	return process->seen.doubt > MAX(process_peak(process) / 50, 2 << 20);
}

bool process_is_abrupt(const struct process *process)
{
	return !strcmp(process->state, "abrupt");
}

bool process_end_is_unknown(const struct process *process)
{
	return !strcmp(process->state, "unknown");
}

uint64_t process_peak(const struct process *process)
{
	return process->has_memory ? process->memory.peak_rss :
				     process->totals.peak;
}

void process_free(struct process *process)
{
	free(process->path);
	free(process->directory);
	free(process->command);
	free(process->job);
	free(process->usage);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat for people. */
#include <ashlar/stats.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/text.h"
#include "build.h"

#define BAR_WIDTH 12
#define LABEL_WIDTH 22

/* How many sizes of the largest process follow a ranking. */
#define TOP_SIZES 8

/* How many jobs of the worst moment come before it. */
#define TOP_JOBS 16

#define UNKNOWN_MEANS \
	"killed, or left by _exit() or exec; it may have grown after its last figures"

#define DOUBT_MEANS "+: it may have grown unseen."

static void put_bytes(FILE *out, const char *before, uint64_t bytes)
{
	fprintf(out, "%s%s", before, text_bytes(bytes).text);
}

static void put_cell(FILE *out, uint64_t bytes)
{
	fprintf(out, " %10s", text_bytes(bytes).text);
}

static void put_bar(FILE *out, uint64_t part, uint64_t whole)
{
	int filled = whole ? (double)part / whole * BAR_WIDTH + 0.5 : 0;

	for (int i = 0; i < BAR_WIDTH; i++)
		fputc(i < filled ? '#' : '.', out);
}

void table_counters(const struct view *view, const struct counter *counters,
		    size_t count)
{
	for (size_t i = 0; i < count; i++) {
		text_terminal(view->out, counters[i].name);
		fprintf(view->out, " %" PRIu64 "\n", counters[i].value);
	}
}

/* Caches of one name have a row for each size of object. */
static bool has_namesake(const struct process *process,
			 const struct usage *usage)
{
	const struct usage *other = process->usage;

	for (; other < process->usage + process->nr_usage; other++)
		if (other != usage && other->now.kind == usage->now.kind &&
		    !strcmp(other->now.name, usage->now.name))
			return true;
	return false;
}

static int put_label(FILE *out, const struct process *process,
		     const struct usage *usage)
{
	const char *name = usage->now.name;
	bool quoted = strpbrk(name, " \"");
	int len;

	if (usage->now.kind == ASHLAR_USAGE_LARGE)
		return fprintf(out, "large blocks");
	if (usage->now.kind == ASHLAR_USAGE_CLASS && usage->now.object_size)
		return fprintf(out, "class %u", usage->now.object_size);
	/* A space could pass for padding, or for the start of the size. */
	len = fprintf(out, "%s %s", usage_kind(usage), quoted ? "\"" : "");
	len += text_terminal(out, name);
	if (quoted)
		len += fprintf(out, "\"");
	if (usage->now.object_size && has_namesake(process, usage))
		len += fprintf(out, " (%u B)", usage->now.object_size);
	return len;
}

static void put_usage(FILE *out, const struct process *process, size_t count)
{
	fprintf(out, "%-*s %10s  %*s %10s %10s %10s\n", LABEL_WIDTH, "USE",
		"AT PEAK", BAR_WIDTH, "", "OBJECTS", "LATEST", "RESERVED");
	for (size_t i = 0; i < count && i < process->nr_usage; i++) {
		const struct usage *usage = &process->usage[i];
		int len = put_label(out, process, usage);

		fprintf(out, "%*s", len < LABEL_WIDTH ? LABEL_WIDTH - len : 0,
			"");
		put_cell(out, usage->at_peak.used);
		fputs("  ", out);
		put_bar(out, usage->at_peak.used, process->usage->at_peak.used);
		fprintf(out, " %10" PRIu64, usage->at_peak.objects);
		put_cell(out, usage->now.used);
		put_cell(out, usage->now.reserved);
		fputc('\n', out);
	}
}

static const char *abrupt_means(const struct process *process)
{
	return process->has_memory ?
		       "killed by a signal, such as the OOM killer's" :
		       "killed, or left by _exit() or exec";
}

static void put_memory(FILE *out, const struct stats_memory *memory)
{
	put_bytes(out, "\npeak RSS  ", memory->peak_rss);
	put_bytes(out, ", of which Ashlar ", memory->ashlar_at_peak);
	if (memory->collected_at_peak)
		put_bytes(out, " and gcc's collected heap ",
			  memory->collected_at_peak);
	put_bytes(out, "\nRSS       ", memory->rss);
	fputs("\n\nAshlar's pages, touched or not:", out);
}

void table_process(const struct view *view, const struct process *process)
{
	const struct stats_totals *totals = &process->totals;
	FILE *out = view->out;

	fputs("command  ", out);
	for (char **word = process->command; *word; word++) {
		fputc(' ', out);
		text_terminal(out, *word);
	}
	fputs("\ndirectory ", out);
	text_terminal(out, process->directory);
	fprintf(out, "\nprocess   %u, %s%s", process->pid, process->state,
		process->executed ? " by exec" : "");
	if (process_is_abrupt(process))
		fprintf(out, ": %s", abrupt_means(process));
	if (process_end_is_unknown(process))
		fputs(": " UNKNOWN_MEANS, out);
	if (process->has_memory)
		put_memory(out, &process->memory);
	put_bytes(out, "\npeak      ", totals->peak);
	put_bytes(out, "\nheld      ", totals->held);
	put_bytes(out, "\nused      ", totals->used);
	put_bytes(out, "\nresident  ", totals->resident);
	put_bytes(out, "\nmapped    ", totals->mapped);
	put_bytes(out, "\nhuge      ", totals->huge);
	fputs("\n\n", out);
	put_usage(out, process, process->nr_usage);
}

static void put_known(FILE *out, bool known, uint64_t bytes)
{
	if (known)
		put_cell(out, bytes);
	else
		fprintf(out, " %10s", "-");
}

static bool any_collected(const struct process *processes, size_t count)
{
	while (count--)
		if (processes[count].memory.collected_at_peak)
			return true;
	return false;
}

/* A table of processes, and what its footnotes have to explain. */
struct ranks {
	const struct view *view;
	uint64_t largest;
	bool with_gcc, with_rss;
	unsigned int taken; /* the columns before the command */
	const struct process *abrupt;
	bool has_unknown, has_doubt;
};

static struct ranks start_ranks(const struct view *view,
				const struct ranking *ranking, bool with_rss)
{
	struct ranks ranks = {
		.view = view,
		.largest = process_peak(ranking->processes),
		.with_gcc = any_collected(ranking->processes, ranking->count),
		.with_rss = with_rss,
	};

	ranks.taken = fprintf(view->out, " %10s  %*s %10s%s%s %8s  %-7s  ",
			      "PEAK RSS", BAR_WIDTH, "", "ASHLAR",
			      ranks.with_gcc ? "     GCC GC" : "",
			      with_rss ? "        RSS" : "", "PID", "STATE");
	fputs("COMMAND\n", view->out);
	return ranks;
}

static void put_rank(struct ranks *ranks, const struct process *process)
{
	const struct stats_memory *memory = &process->memory;
	bool doubt = process_peak_is_in_doubt(process);
	unsigned int columns = ranks->view->columns;
	FILE *out = ranks->view->out;

	put_known(out, process->has_memory, memory->peak_rss);
	fputs(doubt && process->is_watched ? " +" : "  ", out);
	put_bar(out, process_peak(process), ranks->largest);
	put_known(out, process->path,
		  process->has_memory ? memory->ashlar_at_peak :
					process->totals.peak);
	if (ranks->with_gcc)
		put_known(out, memory->collected_at_peak,
			  memory->collected_at_peak);
	if (ranks->with_rss)
		put_known(out,
			  process->has_memory && (process->path || memory->rss),
			  memory->rss);
	fprintf(out, " %8u  %-7s  ", process->pid, process->state);
	table_command(out, process, columns - MIN(columns, ranks->taken));
	fputc('\n', out);

	if (process_is_abrupt(process) &&
	    (!ranks->abrupt || ranks->abrupt->has_memory))
		ranks->abrupt = process;
	ranks->has_doubt |= doubt && process->is_watched;
	ranks->has_unknown |= doubt && !process->is_watched;
}

void table_brief(const struct view *view, const struct ranking *ranking,
		 size_t rows)
{
	struct ranks ranks = start_ranks(view, ranking, false);
	uint64_t more = ranking->build->end.nr_processes;
	size_t for_killed = 0;

	for (size_t i = 0; i < ranking->count; i++)
		for_killed += process_is_abrupt(&ranking->processes[i]);
	for_killed = MIN(for_killed, rows / 2);
	for (size_t i = 0; i < ranking->count && rows; i++) {
		const struct process *process = &ranking->processes[i];

		if (process_is_abrupt(process))
			for_killed -= !!for_killed;
		else if (rows <= for_killed)
			continue;
		put_rank(&ranks, process);
		rows--;
		more--;
	}
	if (more)
		fprintf(view->out, "and %" PRIu64 " more.%s", more,
			ranks.abrupt || ranks.has_doubt ? " " : "\n");
	if (ranks.abrupt)
		fprintf(view->out, "abrupt: killed by a signal.%s",
			ranks.has_doubt ? " " : "\n");
	if (ranks.has_doubt)
		fputs(DOUBT_MEANS "\n", view->out);
}

static void put_largest(FILE *out, const struct process *process)
{
	char *why;

	if (process->path) {
		fputs("\nThe largest is ", out);
		text_terminal(out, process->path);
		fputs(":\n", out);
		put_usage(out, process, TOP_SIZES);
		return;
	}
	why = why_no_stacks(process);
	fprintf(out, "\nThe largest has no stacks: %s.\n", why);
	free(why);
}

void table_ranking(const struct view *view, const struct ranking *ranking)
{
	FILE *out = view->out;
	struct ranks ranks;

	if (ranking->build) {
		summary_write(view, ranking, TOP_JOBS);
		fputc('\n', out);
	}
	if (!ranking->count) {
		fputs("No statistics files. Run with ASHLAR_STATS set to this directory.\n",
		      out);
		return;
	}
	ranks = start_ranks(view, ranking, true);
	for (size_t i = 0; i < ranking->count; i++)
		put_rank(&ranks, &ranking->processes[i]);
	if (ranks.abrupt)
		fprintf(out, "\nabrupt: %s.\n", abrupt_means(ranks.abrupt));
	if (ranks.has_doubt)
		fputs("\n" DOUBT_MEANS "\n", out);
	if (ranks.has_unknown)
		fputs("\nunknown: " UNKNOWN_MEANS
		      ".\n\"ashlar heap --keep DIR\" sees the true peaks and ends.\n",
		      out);
	put_largest(out, ranking->processes);
}

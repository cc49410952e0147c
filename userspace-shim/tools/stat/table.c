// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat for people. */
#include <ashlar/stats.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "stat.h"
#include "../common/text.h"

#define BAR_WIDTH 12
#define LABEL_WIDTH 22

/* How many sizes of the largest process follow a ranking. */
#define TOP_SIZES 8

#define UNKNOWN_MEANS \
	"killed, or left by _exit() or exec; it may have grown after its last figures"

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

	fputs("  ", out);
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
	for (const char **word = process->command; *word; word++) {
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

static bool looks_like_source(const char *word)
{
	static const char *const patterns[] = {
		"*.[cCsSm]", "*.c[cu]", "*.c[px+][px+]", "*.i",	 "*.ii",
		"*.mm",	     "*.rs",	"*.ll",		 "*.bc", "*.f90",
		NULL,
	};

	for (size_t i = 0; *word != '-' && patterns[i]; i++)
		if (!fnmatch(patterns[i], word, 0))
			return true;
	return false;
}

/*
 * What tells one step of a build from the others: its source file, or else
 * its output. gcc and clang repeat the source as the value of an option.
 */
static const char *telling_word(const char **command)
{
	const char *source = NULL, *output = NULL;

	for (const char **word = command + 1; *word; word++) {
		if (!strcmp(word[-1], "-o"))
			output = *word;
		else if (looks_like_source(*word) &&
			 (!source || strlen(*word) > strlen(source)))
			source = *word;
	}
	return source ?: output;
}

/* The end of a path says the most. */
void table_command(FILE *out, const char **command, size_t room)
{
	const char *program, *word;
	size_t len, shown;

	if (!*command)
		return;
	program = strrchr(*command, '/');
	shown = text_terminal(out, program ? program + 1 : *command);
	len = shown;
	for (size_t i = 1; command[i]; i++)
		len += 1 + strlen(command[i]);
	word = len > room ? telling_word(command) : NULL;
	if (word) {
		size_t left = room > shown + 24 ? room - shown - 4 : 20;
		bool cut = strlen(word) >= left;

		fputs(cut ? " ..." : " ... ", out);
		word += cut ? strlen(word) - left : 0;
		while (cut && (*word & 0xc0) == 0x80)
			word++;
		text_terminal(out, word);
		return;
	}
	while (*++command) {
		if (len > room && shown + 1 + strlen(*command) + 4 > room) {
			fputs(" ...", out);
			return;
		}
		fputc(' ', out);
		shown += 1 + text_terminal(out, *command);
	}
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

static void put_rank(FILE *out, const struct process *process, uint64_t largest,
		     bool with_gcc)
{
	const struct stats_memory *memory = &process->memory;

	put_known(out, process->has_memory, memory->peak_rss);
	put_bar(out, process_peak(process), largest);
	put_cell(out, process->has_memory ? memory->ashlar_at_peak :
					    process->totals.peak);
	if (with_gcc)
		put_known(out, memory->collected_at_peak,
			  memory->collected_at_peak);
	put_known(out, process->has_memory, memory->rss);
	fprintf(out, " %8u  %-7s  ", process->pid, process->state);
}

void table_ranks(const struct view *view, const struct process *processes,
		 size_t count, size_t most)
{
	bool with_gcc = any_collected(processes, count);
	const struct process *abrupt = NULL;
	size_t shown = 0, killed = 0;
	FILE *out = view->out;
	bool unknown = false;
	unsigned int taken;

	taken = fprintf(out, " %10s  %*s %10s%s %10s %8s  %-7s  ", "PEAK RSS",
			BAR_WIDTH, "", "ASHLAR", with_gcc ? "     GCC GC" : "",
			"RSS", "PID", "STATE");
	fputs("COMMAND\n", out);
	for (const struct process *p = processes; p < processes + count; p++) {
		if (process_is_abrupt(p) && killed++ < most)
			abrupt = abrupt && !abrupt->has_memory ? abrupt : p;
		else if ((size_t)(p - processes) >= most)
			continue;
		put_rank(out, p, process_peak(processes), with_gcc);
		table_command(out, p->command,
			      view->columns > taken ? view->columns - taken :
						      0);
		fputc('\n', out);
		unknown |= process_end_is_unknown(p);
		shown++;
	}
	if (shown < count)
		fprintf(out, "and %zu more\n", count - shown);
	if (abrupt)
		fprintf(out, "\nabrupt: %s.\n", abrupt_means(abrupt));
	if (unknown)
		fputs("\nunknown: " UNKNOWN_MEANS ".\n", out);
}

void table_ranking(const struct view *view, const struct process *processes,
		   size_t count)
{
	FILE *out = view->out;

	if (!count) {
		fputs("No statistics files. Run with ASHLAR_STATS set to this directory.\n",
		      out);
		return;
	}
	table_ranks(view, processes, count, count);
	fputs("\nThe largest is ", out);
	text_terminal(out, processes->path);
	fputs(":\n", out);
	put_usage(out, processes, TOP_SIZES);
}

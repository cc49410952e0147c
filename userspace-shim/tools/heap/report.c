// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The report of ashlar heap. It fits a screen of 24 lines, with the prompt. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "../common/text.h"
#include "../stacks/profile.h"
#include "internal.h"

#define SCREEN_LINES 23

/* The rows of the worst moment's jobs, and of the ranking. */
#define TOP_JOBS 5
#define TOP_PROCESSES 5

/* Besides their rows, these have a blank line, and a heading and one line more. */
#define RANKING_FRAME 3
#define STACKS_FRAME 3

/* The report needs no more, however many the build had. */
#define MOST_PROCESSES 8192

/* The names in so many of the largest processes' stacks are kept with them. */
#define PROCESSES_WITH_NAMES 128

static void show_stacks_of(const struct view *view,
			   const struct process *process, unsigned int rows)
{
	struct profile profile;

	if (process->memory.collected_at_peak) {
		fprintf(view->out,
			"gcc's collected heap, %s, is not from malloc and has no stacks.\n",
			text_bytes(process->memory.collected_at_peak).text);
		rows--;
	}
	profile_init(&profile, AT_PEAK);
	if (stacks_read(&profile, process->path) && !profile.nr_processes)
		fputs("It has no stacks: ASHLAR_STACKS was not from 4K to 1G.\n",
		      view->out);
	if (profile.nr_processes) {
		profile_symbolize(&profile);
		write_brief(view->out, &profile, rows, view->columns);
	}
	profile_free(&profile);
}

static void show_peak(const struct view *view, const char *which,
		      const struct process *process, unsigned int rows)
{
	char *why;

	fprintf(view->out, "\nThe %s is %u, ", which, process->pid);
	table_command(view->out, process, view->columns / 2);
	fputc('\n', view->out);
	if (process->path) {
		show_stacks_of(view, process, rows);
		return;
	}
	why = why_no_stacks(process);
	fprintf(view->out, "It has no stacks: %s.\n", why);
	free(why);
}

/* The OOM killer's victim comes before any that a closed pipe has ended. */
static const struct process *find_victim(const struct ranking *ranking)
{
	const struct process *victim = NULL;

	for (size_t i = 0; i < ranking->count; i++) {
		const struct process *process = &ranking->processes[i];

		if (process->met_oom_killer)
			return process;
		if (!victim && process_is_abrupt(process))
			victim = process;
	}
	return victim;
}

/* The victim may be any small process, and then the largest is shown too. */
static void report(const struct view *view, const struct ranking *ranking)
{
	const struct process *largest = ranking->processes,
			     *victim = find_victim(ranking);
	int nr_shown = victim && process_peak(victim) <
					       process_peak(largest) / 4 * 3 ?
			       2 :
			       1;
	int rows = MIN(ranking->count, TOP_PROCESSES + 1U - nr_shown), left;

	left = SCREEN_LINES -
	       summary_write(view, ranking, TOP_JOBS + 2 - 2 * nr_shown);
	if (!ranking->count)
		return;
	fputc('\n', view->out);
	table_brief(view, ranking, rows);
	left -= RANKING_FRAME + rows + nr_shown * STACKS_FRAME;
	rows = MAX(left / nr_shown, 1);
	if (victim)
		show_peak(view,
			  process_is_abrupt(victim) ? "largest killed process" :
						      "likely victim",
			  victim, rows);
	if (!victim || nr_shown == 2)
		show_peak(view, "largest process", largest, rows);
}

/* By the time of a comparison, the programs may have been built anew. */
static void save_names(const struct ranking *ranking)
{
	struct profile profile;
	size_t count = 0;

	profile_init(&profile, AT_PEAK);
	for (size_t i = 0; i < ranking->count && count < PROCESSES_WITH_NAMES;
	     i++)
		if (ranking->processes[i].path)
			count += stacks_read(&profile,
					     ranking->processes[i].path);
	if (profile.bytes) {
		profile_symbolize(&profile);
		profile_save_names(&profile, profile.saved_names);
	}
	profile_free(&profile);
}

/* The report waits in memory, so that a stalled pipe keeps no files on the disk. */
char *report_on(const char *path, bool is_kept)
{
	struct view view = { .columns = terminal_size(STDERR_FILENO).ws_col };
	struct ranking ranking;
	size_t size;
	char *text;

	view.out = text_stream(&text, &size);
	ranking_read_record(&ranking, path, MOST_PROCESSES);
	if (ranking.build)
		report(&view, &ranking);
	if (is_kept)
		save_names(&ranking);
	ranking_free(&ranking);
	text_stream_close(view.out);
	return text;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The opening of the report on a build: its worst moment, and what to do about it. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../common/text.h"
#include "build.h"

/* The size of a row's bytes, with the spaces around it. */
#define CELL_WIDTH 13

/* Peaks are meant to be right to within this. */
#define PRECISION(bytes) MAX((bytes) / 50, 2 << 20)

static unsigned int put_overlap(const struct view *view,
				const struct build *build, size_t rows)
{
	uint64_t rest = build->worst->bytes;
	size_t count, nr_jobs = 0;
	const struct job **jobs = jobs_at_worst(build, &count);

	/* Shells and wrappers are no news. */
	while (count > 1 &&
	       jobs[count - 1]->at_worst < MIN(rest / 100, 1 << 20))
		count--;
	for (size_t i = 0; i < count; i++)
		nr_jobs += !jobs[i]->largest->seen.is_driver;
	fprintf(view->out,
		"The build held %s at its worst moment, %.1f s into %.1f s",
		text_bytes(rest).text, seconds(build->worst->time),
		seconds(build->end.time));
	if (nr_jobs)
		fprintf(view->out, ", in %zu job%s", nr_jobs,
			nr_jobs == 1 ? "" : "s");
	fputs(count ? ":\n" : ".\n", view->out);
	rows = count > rows ? rows - 1 : count;
	for (size_t i = 0; i < rows; i++) {
		fprintf(view->out, " %10s  ",
			text_bytes(jobs[i]->at_worst).text);
		table_label(view->out, jobs[i]->largest,
			    view->columns - MIN(view->columns, CELL_WIDTH));
		fputc('\n', view->out);
		rest -= MIN(rest, jobs[i]->at_worst);
	}
	if (rows < count)
		fprintf(view->out, " %10s  the rest\n", text_bytes(rest).text);
	free(jobs);
	return 1 + rows + (rows < count);
}

static unsigned int put_fit(FILE *out, const struct build *build)
{
	const char *whose = build->header.room_is_cgroups ? "cgroup" :
							    "machine";
	struct bytes_text room = text_bytes(build->header.room);
	struct fit fit = jobs_fit(build);

	if (!build->header.room)
		return 0;
	if (fit.all)
		fprintf(out,
			"Any -j fits this %s's free %s: all jobs that ran add up to %s.\n",
			whose, room.text, text_bytes(fit.bytes).text);
	else if (fit.count)
		fprintf(out,
			"-j%zu fits this %s's free %s, even if the largest jobs peak together.\n",
			fit.count, whose, room.text);
	else
		fprintf(out,
			"Not even -j1 fits this %s's free %s: one job is larger.\n",
			whose, room.text);
	return 1;
}

static unsigned int put_oom_kills(const struct view *view,
				  const struct ranking *ranking)
{
	const struct build *build = ranking->build;
	const struct process *victim = NULL;
	uint64_t count;

	for (size_t i = ranking->count; i--;)
		if (ranking->processes[i].met_oom_killer)
			victim = &ranking->processes[i];
	if (!victim)
		return 0;
	count = build->oom_kills[build->nr_oom_kills - 1].count;
	fputs(process_is_abrupt(victim) ?
		      "The OOM killer ended " :
		      "The OOM killer struck at the end of ",
	      view->out);
	table_label(view->out, victim, view->columns / 2);
	fprintf(view->out, " at %.1f s", seconds(victim->seen.ended));
	if (count > 1)
		fprintf(view->out, ", and %" PRIu64 " more", count - 1);
	fputs(".\nJobs that were cut short, or never ran, may need a lower -j still.\n",
	      view->out);
	return 2;
}

static unsigned int put_waits(FILE *out, const struct build *build)
{
	uint64_t longest = 0;
	size_t count = 0;

	for (size_t i = 0; i < build->nr_jobs; i++) {
		count += !!build->jobs[i].waited;
		longest = MAX(longest, build->jobs[i].waited);
	}
	if (count)
		fprintf(out, "%zu job%s waited for memory, for up to %.1f s.\n",
			count, count == 1 ? "" : "s", seconds(longest));
	return !!count;
}

/* The kernel knows the largest peak of all, which shows whether we missed it. */
static unsigned int put_gaps(FILE *out, const struct ranking *ranking)
{
	const struct build *build = ranking->build;
	uint64_t seen = ranking->count ? process_peak(ranking->processes) : 0;

	if (!build->is_finished) {
		fputs(build->is_live ?
			      "The build is still running.\n" :
			      "The record ends early: the watcher was killed, or the disk was full.\n",
		      out);
		return 1;
	}
	if (build->end.largest_rss <= seen + PRECISION(seen))
		return 0;
	fprintf(out,
		"The kernel saw a process reach %s, which went unseen here.\n",
		text_bytes(build->end.largest_rss).text);
	return 1;
}

unsigned int summary_write(const struct view *view,
			   const struct ranking *ranking, size_t rows)
{
	unsigned int lines = put_overlap(view, ranking->build, rows);

	lines += put_fit(view->out, ranking->build);
	lines += put_oom_kills(view, ranking);
	lines += put_waits(view->out, ranking->build);
	return lines + put_gaps(view->out, ranking);
}

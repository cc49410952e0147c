// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --timeline: the build's total over time, with its jobs beneath. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/svg.h"
#include "../common/text.h"
#include "build.h"

/* In pixels. */
#define LEFT 80
#define PLOT_WIDTH (SVG_WIDTH - LEFT - 2 * SVG_MARGIN)
#define TOP (4 * SVG_ROW)
#define PLOT_HEIGHT 220
#define BOTTOM (TOP + PLOT_HEIGHT)
#define LANES_TOP (BOTTOM + 2 * SVG_ROW)
#define PADDING 3

/* Lanes get thinner, down to this, so that all fit in the second. */
#define THINNEST_LANE 3
#define LANES_HEIGHT 512

/* A job that is briefer than a pixel is drawn only if it has this part of the peak. */
#define NOTABLE_SHARE 20

#define RED "#c0272d"
#define WAITING "#c9cdd4"

struct chart {
	FILE *out;
	const struct build *build;
	double duration, highest; /* the ends of the axes */
	uint64_t largest_job;
	struct job **jobs;
	size_t nr_jobs;
	bool *is_drawn; /* for each of the build's jobs */
	unsigned int lane_height;
};

static double x_of(const struct chart *chart, double time)
{
	return LEFT + MIN(time / chart->duration, 1) * PLOT_WIDTH;
}

static double y_of(const struct chart *chart, double bytes)
{
	return BOTTOM - MIN(bytes / chart->highest, 1) * PLOT_HEIGHT;
}

static void put_line(FILE *out, double x1, double y1, double x2, double y2,
		     const char *colour, bool dashed)
{
	fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\"%s/>\n", x1,
		y1, x2, y2, colour, dashed ? " stroke-dasharray=\"4 3\"" : "");
}

/* Frees @text. */
static void put_label(FILE *out, double x, double y, const char *style,
		      char *text)
{
	svg_label(out, x, y, style, text);
	free(text);
}

/* 1, 2 or 5 times a power of ten, for at most ten steps. */
static double time_step(double duration)
{
	double step = pow(10, floor(log10(duration)) - 1);

	if (duration / step > 50)
		return 10 * step;
	return duration / step > 20 ? 5 * step : 2 * step;
}

static void put_axes(const struct chart *chart)
{
	double bytes = exp2(ceil(log2(chart->highest / 6)));
	double time = time_step(chart->duration);

	for (int n = 0; n * bytes <= chart->highest; n++) {
		double y = y_of(chart, n * bytes);

		put_line(chart->out, LEFT, y, LEFT + PLOT_WIDTH, y, "#e3e5e8",
			 false);
		svg_label(chart->out, LEFT - 6, y - SVG_ROW / 2,
			  " text-anchor=\"end\"",
			  text_bytes(MIN(n * bytes, 0x1p63)).text);
	}
	for (int n = 0; n * time <= chart->duration; n++) {
		double x = x_of(chart, n * time);

		put_line(chart->out, x, BOTTOM, x, BOTTOM + 4, "#555", false);
		put_label(chart->out, x, BOTTOM + 6, " text-anchor=\"middle\"",
			  text_format("%g s", n * time / 1e9));
	}
}

/* Each column of pixels shows the most that it covers, so no spike is lost. */
static void put_total(const struct chart *chart)
{
	const struct build *build = chart->build;
	uint64_t most = 0;
	double drawn = LEFT;

	fprintf(chart->out,
		"<path fill=\"#bcd7ee\" stroke=\"#2a6ba5\" d=\"M%d %d", LEFT,
		BOTTOM);
	for (size_t i = 0; i < build->nr_totals; i++) {
		double x = x_of(chart, build->totals[i].time);

		most = MAX(most, build->totals[i].bytes);
		if (x < drawn + 1 && i + 1 < build->nr_totals)
			continue;
		fprintf(chart->out, "V%.1fH%.1f", y_of(chart, most), x);
		drawn = x;
		most = 0;
	}
	fprintf(chart->out, "V%dZ\"/>\n", BOTTOM);
}

static void put_marks(const struct chart *chart, double lanes_end)
{
	const struct build *build = chart->build;
	double x = x_of(chart, build->worst->time), y;

	if (build->header.room && build->header.room <= chart->highest) {
		y = y_of(chart, build->header.room);
		put_line(chart->out, LEFT, y, LEFT + PLOT_WIDTH, y, RED, true);
		put_label(chart->out, LEFT + PADDING, y - SVG_ROW,
			  " fill=\"" RED "\"",
			  text_format("free at the start: %s",
				      text_bytes(build->header.room).text));
	}
	put_line(chart->out, x, TOP - PADDING, x, lanes_end, "#222", true);
	put_label(chart->out, MIN(MAX(x, LEFT + 90), LEFT + PLOT_WIDTH - 90),
		  TOP - SVG_ROW - PADDING, " text-anchor=\"middle\"",
		  text_format("worst moment: %s",
			      text_bytes(build->worst->bytes).text));
	for (size_t i = 0; i < build->nr_oom_kills; i++)
		fprintf(chart->out,
			"<path d=\"M%.1f %dl-5 -9h10z\" fill=\"" RED
			"\"><title>The OOM killer struck</title></path>\n",
			x_of(chart, build->oom_kills[i].time), BOTTOM);
}

static void put_bar(const struct chart *chart, const struct job *job,
		    uint64_t from, uint64_t to, const char *colour)
{
	fprintf(chart->out,
		"<rect x=\"%.1f\" y=\"%u\" width=\"%.1f\" height=\"%u\" fill=\"%s\"/>",
		x_of(chart, from), LANES_TOP + job->lane * chart->lane_height,
		MAX(x_of(chart, to) - x_of(chart, from), 1),
		chart->lane_height - 1, colour);
}

/* From pale yellow for the smallest to orange for the largest. */
static void put_job(const struct chart *chart, const struct job *job)
{
	double share = (double)job->peak / MAX(chart->largest_job, 1);
	char *colour = text_format("#fa%02x%02x", 235 - (int)(95 * share),
				   190 - (int)(130 * share));
	char *label = process_label(job->largest);

	fputs("<g><title>", chart->out);
	svg_text(chart->out, label, SIZE_MAX);
	fprintf(chart->out, " (%s, %.1f s%s)</title>",
		text_bytes(job->peak).text, seconds(job->ended - job->started),
		job->killed ? ", killed" : "");
	put_bar(chart, job, job->started, job->ended,
		job->killed ? "#f0686d" : colour);
	fputs("</g>\n", chart->out);
	free(colour);
	free(label);
}

static void put_waits(const struct chart *chart)
{
	const struct build *build = chart->build;

	for (size_t i = 0; i < build->nr_waits; i++) {
		const struct entry_wait *wait = &build->waits[i];
		const struct job *job = job_by_id(build, wait->job_id);

		if (!job || !chart->is_drawn[job - build->jobs] ||
		    wait->from >= wait->to)
			continue;
		fprintf(chart->out,
			"<g><title>waited %.1f s for memory</title>",
			seconds(wait->to - wait->from));
		put_bar(chart, job, wait->from, wait->to, WAITING);
		fputs("</g>\n", chart->out);
	}
}

static void put_name(const struct chart *chart, const struct job *job)
{
	double x = x_of(chart, job->started);
	int room = (x_of(chart, job->ended) - x - 2 * PADDING) / SVG_CHARACTER;
	const struct process *process = job->largest;
	char *label = process->job ? text_format("%s", basename(process->job)) :
				     process_label(process);
	char *text = text_format("%s, %s", label, text_bytes(job->peak).text);

	if (room >= 4 && chart->lane_height == SVG_ROW) {
		fprintf(chart->out,
			"<text x=\"%.1f\" y=\"%u\" pointer-events=\"none\">",
			x + PADDING,
			LANES_TOP + job->lane * SVG_ROW + SVG_BASELINE);
		svg_text(chart->out,
			 svg_length(text) <= (size_t)room ? text : label, room);
		fputs("</text>\n", chart->out);
	}
	free(label);
	free(text);
}

static void choose_jobs(struct chart *chart)
{
	const struct build *build = chart->build;

	chart->jobs = zeroed_array(build->nr_jobs, sizeof(*chart->jobs));
	chart->is_drawn = zeroed_array(build->nr_jobs, sizeof(bool));
	for (size_t i = 0; i < build->nr_jobs; i++) {
		struct job *job = &build->jobs[i];
		bool is_brief =
			x_of(chart, job->ended) - x_of(chart, job->started) < 1;

		if ((is_brief || job->largest->seen.is_driver) &&
		    !job->killed && (is_brief || !job->waited) &&
		    job->peak <= build->worst->bytes / NOTABLE_SHARE)
			continue;
		chart->is_drawn[i] = true;
		chart->jobs[chart->nr_jobs++] = job;
		chart->largest_job = MAX(chart->largest_job, job->peak);
	}
}

void timeline_write(FILE *out, const struct ranking *ranking)
{
	const struct build *build = ranking->build;
	double peak = MAX(build->worst->bytes, 1 << 20),
	       room = build->header.room;
	struct chart chart = {
		.out = out,
		.build = build,
		.duration = MAX(build->end.time, 1000000),
		.highest = 1.1 * (room < 2 * peak ? MAX(room, peak) : peak),
	};
	char *command = command_text(build->command);
	char *title = text_format("Memory over time: %s", command);
	unsigned int nr_lanes, end;

	choose_jobs(&chart);
	nr_lanes = jobs_assign_lanes(chart.jobs, chart.nr_jobs);
	chart.lane_height = MAX(MIN(LANES_HEIGHT / MAX(nr_lanes, 1), SVG_ROW),
				THINNEST_LANE);
	end = LANES_TOP + nr_lanes * chart.lane_height;

	svg_open(out, end + 2 * SVG_ROW, title);
	put_axes(&chart);
	put_total(&chart);
	for (size_t i = 0; i < chart.nr_jobs; i++)
		put_job(&chart, chart.jobs[i]);
	put_waits(&chart);
	for (size_t i = 0; i < chart.nr_jobs; i++)
		put_name(&chart, chart.jobs[i]);
	put_marks(&chart, end);
	svg_label(out, LEFT - 6, LANES_TOP, " text-anchor=\"end\"", "jobs");
	svg_label(
		out, LEFT, end + SVG_ROW / 2, " fill=\"#555\"",
		"Anonymous and shared memory, each page once. A darker job is larger, a red one was killed, and grey is a wait for memory.");
	svg_close(out);
	free(chart.jobs);
	free(chart.is_drawn);
	free(command);
	free(title);
}

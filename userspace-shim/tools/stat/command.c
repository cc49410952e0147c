// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat: the options, and showing a file or a directory. */
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/commands.h"
#include "../common/text.h"
#include "build.h"

/* Where there is no terminal to ask: wide enough for most source paths. */
#define DEFAULT_COLUMNS 120

static const char help[] =
	"Usage: ashlar stat [--json] [--watch] FILE|DIR\n"
	"  or:  ashlar stat --stacks|--folded|--pprof OUT|--svg OUT [--at WHEN] FILE|DIR\n"
	"  or:  ashlar stat --timeline OUT|--trace OUT DIR\n"
	"  or:  ashlar stat --against OLD [--fail-over PERCENT] [--json] NEW\n"
	"Shows a counter file, the statistics of one process, or a run that\n"
	"\"ashlar heap --keep DIR\" or ASHLAR_STATS=DIR has kept, ranked by peak memory.\n"
	"The other forms show call stacks, show a build over time, and compare two runs.\n"
	"\n"
	"      --json           exact figures, as one line of JSON; also with --stacks\n"
	"      --watch          show it again every second, until interrupted\n"
	"      --stacks         a table of the largest functions and stacks\n"
	"      --folded         a line for each stack, for other tools\n"
	"      --pprof OUT      write a profile for pprof\n"
	"      --svg OUT        write a flame graph\n"
	"      --at WHEN        the bytes live at the peak (the default) or at the end,\n"
	"                       or allocated in all: peak, end or all\n"
	"      --timeline OUT   write the build's memory and its jobs as an SVG\n"
	"      --trace OUT      write the same as a trace for Perfetto\n"
	"      --against OLD    show which jobs grew since OLD, and in which stacks\n"
	"      --fail-over 10%  exit with 1 if a job grew by more, and by over 2 MiB\n"
	"  -h, --help           show this text\n";

/* The options that ask for something else than the table or the stacks. */
struct run_options {
	const char *timeline, *trace, *against, *fail_over;
};

static int show_counters(const struct view *view,
			 const struct mapped_file *file)
{
	struct counter *counters;
	int count = counters_parse(&counters, file->bytes, file->size);

	if (count < 0)
		return count;
	(view->json ? json_counters : table_counters)(view, counters, count);
	free(counters);
	return 0;
}

static bool show_file(const struct view *view, const char *path)
{
	struct mapped_file file;
	struct process process;
	int error;

	error = map_file(path, &file);
	if (error)
		return refuse(path, error);
	error = process_parse(&process, file.bytes, file.size, file.locked);
	if (error == -EMEDIUMTYPE) {
		error = show_counters(view, &file);
	} else if (!error) {
		process.path = text_format("%s", path);
		(view->json ? json_process : table_process)(view, &process);
		process_free(&process);
	}
	unmap_file(&file);
	return !error || refuse(path, error);
}

static bool show_directory(const struct view *view, const char *directory)
{
	struct ranking ranking;
	bool all_read = ranking_read(&ranking, directory);

	if (ranking.processes)
		(view->json ? json_ranking : table_ranking)(view, &ranking);
	ranking_free(&ranking);
	return all_read;
}

static bool show(const struct view *view, const char *path)
{
	if (is_directory(path) || has_record_suffix(path))
		return show_directory(view, path);
	return show_file(view, path);
}

struct winsize terminal_size(int fd)
{
	struct winsize size = {};

	ioctl(fd, TIOCGWINSZ, &size);
	size.ws_col = size.ws_col ?: DEFAULT_COLUMNS;
	return size;
}

/* Draws over the last frame, and only as much as fits, so the top stays. */
static bool redraw(struct view view, const char *path)
{
	struct winsize size = terminal_size(STDOUT_FILENO);
	int rows = size.ws_row ?: 24;
	char *frame, *rest;
	size_t len;
	bool shown;

	view.columns = size.ws_col;
	view.out = text_stream(&frame, &len);
	shown = show(&view, path);
	text_stream_close(view.out);
	rest = frame;
	if (len) {
		fputs("\033[H", stdout);
		while (*rest) {
			size_t width = strcspn(rest, "\n");

			rows -= width ? (width - 1) / size.ws_col + 1 : 1;
			if (rows <= 0)
				break;
			printf("\033[K%.*s\n", (int)width, rest);
			rest += width + 1;
		}
		fputs("\033[J", stdout);
	}
	free(frame);
	return shown;
}

static int watch(const struct view *view, const char *path)
{
	bool in_place = !view->json && isatty(STDOUT_FILENO);

	for (;;) {
		bool shown = in_place ? redraw(*view, path) : show(view, path);

		if (!shown && !is_directory(path))
			return EXIT_TROUBLE;
		if (!in_place && !view->json)
			putchar('\n');
		if (fflush(stdout))
			return EXIT_TROUBLE;
		sleep(1);
	}
}

static void write_form(const char *option, const char *path,
		       const struct ranking *ranking,
		       void (*write)(FILE *out, const struct ranking *ranking))
{
	FILE *out = output_open(option, path);

	write(out, ranking);
	output_close(out, path);
}

static bool show_over_time(const struct run_options *options, const char *path)
{
	struct ranking ranking;
	bool all_read;

	if (options->timeline && options->trace &&
	    !strcmp(options->timeline, options->trace))
		die("--timeline and --trace cannot both write to %s",
		    options->trace);
	all_read = ranking_read(&ranking, path);
	if (all_read && !ranking.build)
		die("%s has no record of a build; make one with \"ashlar heap --keep DIR\"",
		    path);
	if (ranking.build && options->timeline)
		write_form("--timeline", options->timeline, &ranking,
			   timeline_write);
	if (ranking.build && options->trace)
		write_form("--trace", options->trace, &ranking, trace_write);
	ranking_free(&ranking);
	return all_read;
}

/* A bare number could be a percentage, a fraction or bytes. */
static double parse_percent(const char *text)
{
	char *end;
	double value = strtod(text, &end);

	if (end == text || strcmp(end + strspn(end, " "), "%") ||
	    !isfinite(value) || value < 0)
		die("--fail-over takes a percentage such as 10%%, not '%s'",
		    text);
	return value;
}

static int show_as_asked(const struct view *view, const struct run_options *run,
			 const struct stack_options *stacks, bool watching,
			 const char *path)
{
	bool of_stacks = stacks->table || stacks->folded || stacks->pprof ||
			 stacks->svg;
	bool over_time = run->timeline || run->trace;

	if (watching && (of_stacks || over_time || run->against))
		die("--watch does not go with the options for stacks, timelines or comparing");
	if (stacks->at && !of_stacks)
		die("--at goes with --stacks, --folded, --pprof or --svg");
	if (run->fail_over && !run->against)
		die("--fail-over goes with --against");
	if (of_stacks + over_time + !!run->against > 1)
		die("stacks, timelines and comparisons each need a command of their own");
	if (over_time && view->json)
		die("--json does not go with --timeline or --trace");

	if (run->against)
		return compare_runs(
			view, run->against, path,
			run->fail_over ? parse_percent(run->fail_over) : -1);
	if (of_stacks)
		return show_stacks(stacks, view->json, path) ? 0 : EXIT_TROUBLE;
	if (over_time)
		return show_over_time(run, path) ? 0 : EXIT_TROUBLE;
	if (watching)
		return watch(view, path);
	return show(view, path) ? 0 : EXIT_TROUBLE;
}

int stat_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "watch", no_argument, NULL, 'w' },
		{ "stacks", no_argument, NULL, 's' },
		{ "folded", no_argument, NULL, 'f' },
		{ "pprof", required_argument, NULL, 'p' },
		{ "svg", required_argument, NULL, 'g' },
		{ "at", required_argument, NULL, 'a' },
		{ "timeline", required_argument, NULL, 'l' },
		{ "trace", required_argument, NULL, 't' },
		{ "against", required_argument, NULL, 'o' },
		{ "fail-over", required_argument, NULL, 'x' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct view view = { .out = stdout,
			     .columns = terminal_size(STDOUT_FILENO).ws_col };
	struct stack_options stacks = {};
	struct run_options run = {};
	bool watching = false;
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 'j':
			view.json = true;
			break;
		case 'w':
			watching = true;
			break;
		case 's':
			stacks.table = true;
			break;
		case 'f':
			stacks.folded = true;
			break;
		case 'p':
			stacks.pprof = optarg;
			break;
		case 'g':
			stacks.svg = optarg;
			break;
		case 'a':
			stacks.at = optarg;
			break;
		case 'l':
			run.timeline = optarg;
			break;
		case 't':
			run.trace = optarg;
			break;
		case 'o':
			run.against = optarg;
			break;
		case 'x':
			run.fail_over = optarg;
			break;
		case 'h':
			fputs(help, stdout);
			return 0;
		default:
			die("try \"ashlar stat --help\"");
		}
	}
	if (argc - optind != 1)
		die("stat takes one file or directory; try \"ashlar stat --help\"");
	return show_as_asked(&view, &run, &stacks, watching, argv[optind]);
}

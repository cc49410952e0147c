// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat: the options, and showing a file or a directory. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/commands.h"
#include "stat.h"
#include "../common/text.h"

/* Where there is no terminal to ask: wide enough for most source paths. */
#define DEFAULT_COLUMNS 120

static const char help[] =
	"Usage: ashlar stat [--json] [--watch] FILE|DIR\n"
	"  or:  ashlar stat --stacks|--folded|--pprof OUT|--svg OUT [--at WHEN] FILE|DIR\n"
	"Shows a counter file, the statistics of one process, or those of all\n"
	"processes that ran with ASHLAR_STATS=DIR, ranked by peak memory. The second\n"
	"form shows the call stacks that ASHLAR_STACKS=512K sampled.\n"
	"\n"
	"      --json       exact figures, as one line of JSON; also with --stacks\n"
	"      --watch      show it again every second, until interrupted\n"
	"      --stacks     a table of the largest functions and stacks\n"
	"      --folded     a line for each stack, for other tools\n"
	"      --pprof OUT  write a profile for pprof\n"
	"      --svg OUT    write a flame graph\n"
	"      --at WHEN    the bytes live at the peak (the default), live at the end,\n"
	"                   or allocated in all: peak, end or all\n"
	"  -h, --help       show this text\n";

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
		(view->json ? json_ranking : table_ranking)(
			view, ranking.processes, ranking.count);
	ranking_free(&ranking);
	return all_read;
}

static bool show(const struct view *view, const char *path)
{
	return (is_directory(path) ? show_directory : show_file)(view, path);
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
	view.out = open_memstream(&frame, &len);
	if (!view.out)
		die("out of memory");
	shown = show(&view, path);
	if (fclose(view.out))
		die("out of memory");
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
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct view view = { .out = stdout,
			     .columns = terminal_size(STDOUT_FILENO).ws_col };
	struct stack_options stacks = {};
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
		case 'h':
			fputs(help, stdout);
			return 0;
		default:
			die("try \"ashlar stat --help\"");
		}
	}
	if (argc - optind != 1)
		die("stat takes one file or directory; try \"ashlar stat --help\"");
	if (stacks.table || stacks.folded || stacks.pprof || stacks.svg) {
		if (watching)
			die("--watch does not go with the options for stacks");
		return show_stacks(&stacks, view.json, argv[optind]) ?
			       0 :
			       EXIT_TROUBLE;
	}
	if (stacks.at)
		die("--at goes with --stacks, --folded, --pprof or --svg");
	if (watching)
		return watch(&view, argv[optind]);
	return show(&view, argv[optind]) ? 0 : EXIT_TROUBLE;
}

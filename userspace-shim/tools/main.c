// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The ashlar command: picks a subcommand. */
#include <ashlar/version.h>
#include <string.h>

#include "../lib/format/file-open.h"
#include "common/commands.h"
#include "common/text.h"

static const struct command {
	const char *name;
	int (*main)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "run", run_main, "run a command, and all that it starts, on Ashlar" },
	{ "race", race_main, "compare allocators, or commands" },
	{ "check", check_main, "tell whether a program has Ashlar's malloc" },
	{ "heap", heap_main, "tell which process and code took the memory" },
	{ "stat", stat_main, "show counters, statistics and call stacks" },
	{},
};

static void usage(FILE *out)
{
	fputs("Usage: ashlar SUBCOMMAND [ARGUMENT]...\n\n", out);
	for (const struct command *c = commands; c->name; c++)
		fprintf(out, "  %-6s %s\n", c->name, c->summary);
	fputs("\nEach takes --help. \"ashlar --version\" prints the version.\n",
	      out);
}

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
		usage(stdout);
		return 0;
	}
	if (!strcmp(argv[0], "--version")) {
		puts("ashlar " ASHLAR_VERSION);
		return 0;
	}
	for (const struct command *c = commands; c->name; c++)
		if (!strcmp(argv[0], c->name))
			return c->main(argc, argv);
	die("unknown subcommand '%s'; try \"ashlar --help\"", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	/* Or a temporary file would get what we print, or a child's input. */
	file_occupy_stdio();
	/* Whole lines, since parallel jobs of a build share one stderr. */
	setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
	if (argc < 2) {
		usage(stderr);
		return EXIT_TROUBLE;
	}
	status = dispatch(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %m");
	return status;
}

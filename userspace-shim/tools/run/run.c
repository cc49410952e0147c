// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar run: env(1) with Ashlar preloaded. The command replaces this process,
 * so its exit status and its signals need no passing on. Only with a memory
 * budget does this process stay, as the command's watcher.
 */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../budget/budget.h"
#include "../common/commands.h"
#include "../common/preload.h"
#include "../common/program.h"
#include "../common/text.h"

static const char usage[] =
	"Usage: ashlar run [OPTION]... [--] [NAME=VALUE]... COMMAND [ARGUMENT]...\n"
	"Runs COMMAND, and all that it starts, with Ashlar as malloc.\n"
	"\n" BUDGET_USAGE
	"      --malloc-only   do not give gcc's garbage collector huge pages as well\n"
	"  -q, --quiet         do not warn when COMMAND is out of Ashlar's reach\n"
	"  -h, --help          show this text\n"
	"\n"
	"The exit status is COMMAND's, or 125 if ashlar itself fails, 126 if COMMAND\n"
	"cannot be run and 127 if it is not found.\n";

static void preload(const char *library, bool malloc_only)
{
	const char *others = getenv("LD_PRELOAD");
	char *value = malloc_only ? preload_prepend(library, others) :
				    preload_with_gcc(library, others);

	if (setenv("LD_PRELOAD", value, 1))
		die("cannot set LD_PRELOAD: %m");
	free(value);
}

int run_command(char **argv, bool quiet, bool malloc_only)
{
	struct obstacle obstacle;
	char *library;
	int error;

	for (; *argv && strchr(*argv, '='); argv++)
		if (putenv(*argv))
			die("cannot set %s: %m", *argv);
	if (!*argv)
		die("no command to run; try \"ashlar run --help\"");

	library = malloc_library();
	obstacle = preload_obstacle(argv, library);
	if (obstacle.why && !quiet)
		complain("warning: %s, so Ashlar has no effect on it",
			 obstacle.why);
	/* Otherwise preload all the same, for the programs that it starts. */
	if (!obstacle.harmful)
		preload(library, malloc_only);
	free(obstacle.why);
	free(library);

	execvp(*argv, argv);
	error = errno;
	complain("cannot run %s: %m", *argv);
	return error == ENOENT ? 127 : 126;
}

struct run {
	char **command;
	bool quiet, malloc_only;
};

static int become(void *context)
{
	const struct run *run = context;

	return run_command(run->command, run->quiet, run->malloc_only);
}

static _Noreturn void run_in_budget(struct run *run,
				    const struct budget_options *options)
{
	struct watch *watch = watch_create();
	struct budget *budget = budget_start(watch, options);
	int status = watch_run(watch, become, run);

	budget_finish(budget, status);
	watch_destroy(watch);
	watch_exit_as(status);
}

int run_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "memory", required_argument, NULL, 'M' },
		{ "history", required_argument, NULL, 'H' },
		{ "malloc-only", no_argument, NULL, 'm' },
		{ "quiet", no_argument, NULL, 'q' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct budget_options budget = {};
	struct run run = {};
	int option;

	while ((option = getopt_long(argc, argv, "+qh", options, NULL)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		}
		if (option == 'm')
			run.malloc_only = true;
		else if (option == 'q')
			run.quiet = true;
		else if (option == 'M')
			budget.bytes = budget_parse(optarg);
		else if (option == 'H')
			budget.history = optarg;
		else
			die("try \"ashlar run --help\"");
	}
	budget_check(&budget);
	run.command = argv + optind;
	if (budget.bytes)
		run_in_budget(&run, &budget);
	return become(&run);
}

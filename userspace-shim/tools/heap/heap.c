// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar heap: runs a build under the watcher, with stacks, and reports on it. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../lib/format/watch-note.h"
#include "../budget/budget.h"
#include "../common/commands.h"
#include "../common/text.h"
#include "internal.h"

#define DEFAULT_INTERVAL "512K"

static const char usage[] =
	"Usage: ashlar heap [OPTION]... [--] [NAME=VALUE]... COMMAND [ARGUMENT]...\n"
	"Runs COMMAND as \"ashlar run\" does, and watches the memory of all that it starts.\n"
	"Then reports on standard error: the worst moment, the jobs that overlapped then,\n"
	"the -j that would fit, the largest processes, and the code that allocated.\n"
	"\n"
	"      --keep DIR      leave the record and stacks in DIR, for \"ashlar stat\"\n" BUDGET_USAGE
	"  -h, --help          show this text\n"
	"\n"
	"ASHLAR_STACKS is the bytes between samples; " DEFAULT_INTERVAL
	" by default.\n"
	"It ends as COMMAND does, with the same status or signal.\n";

struct heap_run {
	char **command;
	const char *keep;
	struct budget_options budget;
	char *directory;
	char *fifo; /* NULL if there is none */
};

static void make_parents(char *path)
{
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

/* The name is absolute, since a build changes directory. */
static char *make_directory(const char *keep)
{
	const char *base = getenv("TMPDIR");
	char *name, *absolute;

	if (keep) {
		name = text_format("%s/", keep);
		make_parents(name);
		if (access(name, W_OK | X_OK))
			die("cannot keep files in %s: %m", keep);
	} else {
		base = base && *base ? base : "/tmp";
		name = text_format("%s/ashlar-heap.XXXXXX", base);
		if (!mkdtemp(name))
			die("cannot create a directory in %s: %m", base);
	}
	absolute = realpath(name, NULL);
	if (!absolute)
		die("%s: %m", name);
	free(name);
	return absolute;
}

/* Returns how many statistics files there are. */
static size_t visit_files(const char *path, bool removing)
{
	DIR *directory = opendir(path);
	struct dirent *entry;
	size_t count = 0;

	while (directory && (entry = readdir(directory))) {
		count += has_stats_suffix(entry->d_name);
		if (removing)
			unlinkat(dirfd(directory), entry->d_name, 0);
	}
	if (directory)
		closedir(directory);
	return count;
}

/*
 * Whoever may create files in the directory may send notes. On a file system that has
 * no FIFOs, or beside another run, each process writes a file as with ASHLAR_STATS.
 */
static void listen_for_notes(struct heap_run *run, struct watch *watch)
{
	char *path = text_format("%s/" WATCH_FIFO, run->directory);
	int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	/* One that nobody reads was left by a run that was killed. */
	if (fd >= 0)
		close(fd);
	else if (errno == ENXIO)
		unlink(path);
	if (stat(run->directory, &st) || mkfifo(path, 0600)) {
		free(path);
		return;
	}
	fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		die("cannot open %s: %m", path);
	fchmod(fd, 0600 | (st.st_mode & 022) * 3);
	watch_listen(watch, fd);
	run->fifo = path;
}

static int become(void *context)
{
	const char *interval = getenv("ASHLAR_STACKS");
	const struct heap_run *run = context;

	if (setenv("ASHLAR_STATS", run->directory, 1) ||
	    setenv("ASHLAR_WATCHED", run->fifo ? run->directory : "", 1) ||
	    setenv("ASHLAR_STACKS", DEFAULT_INTERVAL, !interval || !*interval))
		die("cannot set ASHLAR_STATS: %m");
	return run_command(run->command, true, false);
}

static _Noreturn void profile_command(struct heap_run *run)
{
	struct watch *watch = watch_create();
	struct budget *budget = NULL;
	struct recorder *recorder;
	char *record, *text;
	size_t older;
	int status;

	run->directory = make_directory(run->keep);
	older = visit_files(run->directory, false);
	recorder = recorder_start(watch, run->directory, run->command);
	if (run->budget.bytes)
		budget = budget_start(watch, &run->budget);
	listen_for_notes(run, watch);
	status = watch_run(watch, become, run);

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* Without it, what a daemon starts from now on writes nothing. */
	if (run->fifo)
		unlink(run->fifo);
	record = recorder_finish(recorder, watch);
	watch_destroy(watch);
	if (older)
		complain("leaving out %zu files of earlier runs", older);
	text = report_on(record, run->keep);
	if (!run->keep) {
		visit_files(run->directory, true);
		if (rmdir(run->directory))
			complain("cannot remove %s: %m", run->directory);
	}
	fputs(text, stderr);
	free(text);
	free(record);
	if (budget)
		budget_finish(budget, status);
	watch_exit_as(status);
}

int heap_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "keep", required_argument, NULL, 'k' },
		{ "memory", required_argument, NULL, 'M' },
		{ "history", required_argument, NULL, 'H' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	struct heap_run run = {};
	int option, first;

	while ((option = getopt_long(argc, argv, "+h", options, NULL)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		}
		if (option == 'k')
			run.keep = optarg;
		else if (option == 'M')
			run.budget.bytes = budget_parse(optarg);
		else if (option == 'H')
			run.budget.history = optarg;
		else
			die("try \"ashlar heap --help\"");
	}
	if (run.keep && !*run.keep)
		die("--keep needs the name of a directory");
	budget_check(&run.budget);
	for (first = optind; argv[first] && strchr(argv[first], '='); first++)
		if (!strncmp(argv[first], "ASHLAR_STATS=", 13))
			die("heap sets ASHLAR_STATS itself; use --keep DIR");
	if (!argv[first])
		die("no command to run; try \"ashlar heap --help\"");
	run.command = argv + optind;
	profile_command(&run);
}

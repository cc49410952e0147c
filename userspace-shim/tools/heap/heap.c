// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar heap: ashlar run with statistics and stacks, then ashlar stat. */
#include <dirent.h>
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/commands.h"
#include "../common/text.h"
#include "../stacks/profile.h"
#include "../stat/stat.h"

#define DEFAULT_INTERVAL "512K"
#define TOP_PROCESSES 10

static const char usage[] =
	"Usage: ashlar heap [--keep DIR] [--] [NAME=VALUE]... COMMAND [ARGUMENT]...\n"
	"Runs COMMAND as \"ashlar run\" does, and samples the allocations of each process.\n"
	"Then ranks them by peak memory on standard error, and shows the largest call\n"
	"stacks at the peak of the largest process, and of one that was killed.\n"
	"\n"
	"      --keep DIR  leave the files in DIR, for \"ashlar stat\"\n"
	"  -h, --help      show this text\n"
	"\n"
	"ASHLAR_STACKS is the bytes between samples; " DEFAULT_INTERVAL
	" by default.\n"
	"The exit status is as for \"ashlar run\", or 128 and the number of a signal.\n";

static pid_t child;

static void pass_on(int signal)
{
	int saved = errno;

	kill(child, signal);
	errno = saved;
}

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

static void remove_directory(const char *path)
{
	DIR *directory = opendir(path);
	struct dirent *entry;

	if (!directory)
		return;
	while ((entry = readdir(directory)))
		if (has_stats_suffix(entry->d_name))
			unlinkat(dirfd(directory), entry->d_name, 0);
	closedir(directory);
	if (rmdir(path))
		complain("cannot remove %s: %m", path);
}

static _Noreturn void become(char **command, const char *directory)
{
	const char *interval = getenv("ASHLAR_STACKS");

	if (setenv("ASHLAR_STATS", directory, 1) ||
	    setenv("ASHLAR_STACKS", DEFAULT_INTERVAL, !interval || !*interval))
		die("cannot set ASHLAR_STATS: %m");
	exit(run_command(command, false, false));
}

/*
 * The terminal's signals reach the command by themselves, and others are passed
 * on. Either way the report follows. Returns the status from waitpid().
 */
static int run_and_wait(char **command, const char *directory)
{
	static const int signals[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP };
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL), before[4];
	sigset_t all, old;
	siginfo_t end;
	int status;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	child = fork();
	if (child < 0)
		die("cannot start %s: %m", *command);
	if (!child) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &old, NULL);
		become(command, directory);
	}
	for (int i = 0; i < 4; i++)
		before[i] = signal(signals[i], i < 2 ? SIG_IGN : pass_on);
	sigprocmask(SIG_SETMASK, &old, NULL);
	/* Its id stays taken for as long as pass_on() may use it. */
	waitid(P_PID, child, &end, WEXITED | WNOWAIT);
	for (int i = 0; i < 4; i++)
		signal(signals[i], before[i]);
	if (waitpid(child, &status, 0) < 0)
		die("cannot wait for %s: %m", *command);
	return status;
}

static void leave_out_older(struct ranking *ranking, uint64_t start)
{
	size_t kept = 0;

	for (size_t i = 0; i < ranking->count; i++)
		if (ranking->processes[i].started >= start)
			ranking->processes[kept++] = ranking->processes[i];
		else
			process_free(&ranking->processes[i]);
	if (kept < ranking->count)
		complain("leaving out %zu files of earlier runs",
			 ranking->count - kept);
	ranking->count = kept;
}

static void show_peak(const struct view *view, const char *which,
		      const struct process *process)
{
	struct profile profile;

	fprintf(view->out, "\nThe %s is %u, ", which, process->pid);
	table_command(view->out, process->command, view->columns / 2);
	fputc('\n', view->out);
	if (process->memory.collected_at_peak)
		fprintf(view->out,
			"gcc's collected heap, %s, is not from malloc and has no stacks.\n",
			text_bytes(process->memory.collected_at_peak).text);
	profile_init(&profile, AT_PEAK);
	if (stacks_read(&profile, process->path) && !profile.nr_processes)
		fputs("It ran without ASHLAR_STACKS.\n", view->out);
	if (profile.nr_processes) {
		profile_symbolize(&profile);
		write_table(view->out, &profile);
	}
	profile_free(&profile);
}

/* The victim may be any small process of a pipe, so the largest is shown too. */
static void report(const struct view *view, const struct ranking *ranking)
{
	const struct process *largest = ranking->processes, *killed = NULL;

	if (!ranking->count)
		return;
	for (size_t i = 0; !killed && i < ranking->count; i++)
		if (process_is_abrupt(&largest[i]) ||
		    process_end_is_unknown(&largest[i]))
			killed = &largest[i];
	fputc('\n', view->out);
	table_ranks(view, largest, ranking->count, TOP_PROCESSES);
	if (killed)
		show_peak(view, "largest process that left no exit mark",
			  killed);
	if (killed != largest)
		show_peak(view, "largest process", largest);
}

/* The report waits in memory, so that a stalled pipe keeps no files on the disk. */
static char *report_on(const char *directory, uint64_t start)
{
	struct view view = { .columns = terminal_size(STDERR_FILENO).ws_col };
	struct ranking ranking;
	size_t size;
	char *text;

	view.out = open_memstream(&text, &size);
	if (!view.out)
		die("out of memory");
	ranking_read(&ranking, directory);
	leave_out_older(&ranking, start);
	report(&view, &ranking);
	ranking_free(&ranking);
	if (fclose(view.out))
		die("out of memory");
	return text;
}

static int profile_command(char **command, const char *keep)
{
	char *directory = make_directory(keep), *text;
	struct timespec start;
	int status;

	clock_gettime(CLOCK_REALTIME, &start);
	status = run_and_wait(command, directory);
	signal(SIGPIPE, SIG_IGN);
	text = report_on(directory, keep ? stats_time(&start) : 0);
	if (!keep)
		remove_directory(directory);
	if (*text)
		fputs(text, stderr);
	else
		complain("no process left statistics");
	free(text);
	free(directory);

	/* A shell stops its loop only for a command that has died of this. */
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)
		raise(SIGINT);
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) :
				     WEXITSTATUS(status);
}

int heap_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "keep", required_argument, NULL, 'k' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	const char *keep = NULL;
	int option, first;

	while ((option = getopt_long(argc, argv, "+h", options, NULL)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		}
		if (option != 'k')
			die("try \"ashlar heap --help\"");
		if (!*optarg)
			die("--keep needs the name of a directory");
		keep = optarg;
	}
	for (first = optind; argv[first] && strchr(argv[first], '='); first++)
		if (!strncmp(argv[first], "ASHLAR_STATS=", 13))
			die("heap sets ASHLAR_STATS itself; use --keep DIR");
	if (!argv[first])
		die("no command to run; try \"ashlar heap --help\"");
	return profile_command(argv + optind, keep);
}

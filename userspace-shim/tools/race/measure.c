// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Runs the raced command and measures it. This process must stay small: a
 * child's peak memory is never reported below its parent's at the spawn.
 */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "race.h"
#include "../common/text.h"

/* How much of a failed command's stderr to show, from its end. */
#define ERROR_TAIL 2048

/* The two sides of a duel. Anything that runs alone uses the first. */
static struct lane {
	volatile sig_atomic_t pid; /* also its process group; 0 if none runs */
	int errors; /* a file that takes its stderr */
	double start;
	int status;
	struct sample sample;
} lanes[2];

/* Whether a run has started in a directory that a signal must not leave behind. */
static volatile sig_atomic_t in_scratch;

char **environment_with(char **old, const char *assignment)
{
	size_t name_len = strcspn(assignment, "=") + 1, count = 0, kept = 0;
	char **list;

	while (old[count])
		count++;
	list = resize_array(NULL, count + 2, sizeof(*list));
	list[kept++] = (char *)assignment;
	for (size_t i = 0; i < count; i++)
		if (strncmp(old[i], assignment, name_len))
			list[kept++] = old[i];
	list[kept] = NULL;
	return list;
}

static double seconds(struct timeval t)
{
	return t.tv_sec + t.tv_usec * 1e-6;
}

static void signal_lanes(int number)
{
	for (int i = 0; i < 2; i++)
		if (lanes[i].pid)
			kill(-lanes[i].pid, number);
}

static void pass_on_and_die(int number)
{
	sigset_t same;

	signal_lanes(number);
	signal(number, SIG_DFL);
	if (in_scratch) {
		/* A second signal ends this wait, and leaves the directories. */
		sigemptyset(&same);
		sigaddset(&same, number);
		sigprocmask(SIG_UNBLOCK, &same, NULL);
		for (int i = 0; i < 2; i++)
			if (lanes[i].pid)
				waitpid(lanes[i].pid, NULL, WUNTRACED);
		scratch_end();
	}
	raise(number);
}

void runs_begin(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };

	for (size_t i = 0; i < sizeof(fatal) / sizeof(*fatal); i++)
		if (signal(fatal[i], pass_on_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	for (int i = 0; i < 2; i++) {
		lanes[i].errors = memfd_create("stderr", MFD_CLOEXEC);
		if (lanes[i].errors < 0)
			die("cannot create a temporary file: %m");
	}
}

/* Children inherit this. */
void runs_pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		die("cannot run on CPU %d: %m", cpu);
}

/* An @output of -1 discards it. */
static void start(struct lane *lane, const struct contender *c,
		  const char *input, int output, int errors)
{
	const char *directory = scratch_enter(lane - lanes);
	char **environment = c->environment, *pwd = NULL;
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	sigset_t all, mask;
	pid_t pid;
	int error;

	/* make and CMake believe $PWD. */
	if (directory) {
		in_scratch = true;
		pwd = text_format("PWD=%s", directory);
		environment = environment_with(environment, pwd);
	}
	if (ftruncate(lane->errors, 0) || lseek(lane->errors, 0, SEEK_SET))
		die("cannot empty a temporary file: %m");
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_addopen(&files, 0, input, O_RDONLY, 0);
	if (output < 0)
		posix_spawn_file_actions_addopen(&files, 1, "/dev/null",
						 O_WRONLY, 0);
	else
		posix_spawn_file_actions_adddup2(&files, output, 1);
	posix_spawn_file_actions_adddup2(&files, errors, 2);

	/* A signal must wait until it can be passed on to the new group. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	posix_spawnattr_init(&attr);
	posix_spawnattr_setsigmask(&attr, &mask);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETPGROUP |
						POSIX_SPAWN_SETSIGMASK);
	lane->start = clock_seconds();
	error = posix_spawnp(&pid, c->program ?: *c->command, &files, &attr,
			     c->command, environment);
	if (error) {
		signal_lanes(SIGTERM);
		progress_end();
		complain("cannot run %s: %s", *c->command, strerror(error));
		exit(error == ENOENT ? 127 : 126);
	}
	lane->pid = pid;
	sigprocmask(SIG_SETMASK, &mask, NULL);
	posix_spawnattr_destroy(&attr);
	posix_spawn_file_actions_destroy(&files);
	if (directory)
		free(environment);
	free(pwd);
}

/* Waits for every lane that runs. */
static void finish(void)
{
	while (lanes[0].pid || lanes[1].pid) {
		struct rusage usage;
		struct lane *lane;
		int status;
		pid_t pid = wait4(-1, &status, WUNTRACED, &usage);

		if (pid < 0)
			die("cannot wait for the command: %m");
		lane = &lanes[pid == lanes[1].pid];
		if (pid != lane->pid)
			continue;
		/* It wants the terminal, and would wait for it for ever. */
		if (WIFSTOPPED(status))
			kill(-pid, SIGKILL);
		lane->pid = 0;
		lane->status = status;
		lane->sample = (struct sample){
			.wall = clock_seconds() - lane->start,
			.cpu = seconds(usage.ru_utime) +
			       seconds(usage.ru_stime),
			.peak = usage.ru_maxrss * 1024.0,
			.user = seconds(usage.ru_utime),
			.read_disk = usage.ru_inblock,
		};
	}
}

static void show_errors(const struct lane *lane)
{
	off_t size = lseek(lane->errors, 0, SEEK_END);
	char tail[ERROR_TAIL + 1] = "";

	if (pread(lane->errors, tail, ERROR_TAIL,
		  size > ERROR_TAIL ? size - ERROR_TAIL : 0) < 0)
		return;
	for (char *line = strtok(tail, "\r\n"); line;
	     line = strtok(NULL, "\r\n")) {
		fputs("  | ", stderr);
		text_terminal(stderr, line);
		fputc('\n', stderr);
	}
}

/* A run that failed did other work than the rest, so it has no fair time. */
static void require_success(const struct race *race, const struct lane *lane,
			    const char *what, const char *who, bool in_duel)
{
	int status = lane->status;

	if (!status)
		return;
	progress_end();
	if (WIFEXITED(status))
		complain("%s failed on %s with status %d", what, who,
			 WEXITSTATUS(status));
	else
		complain("%s failed on %s: %s", what, who,
			 strsignal(WIFSTOPPED(status) ? WSTOPSIG(status) :
							WTERMSIG(status)));
	show_errors(lane);
	if (race->scratch)
		complain(
			"it ran in an empty directory, so give it absolute paths");
	else if (in_duel)
		complain(
			"if it cannot run twice at once, use --turns or --scratch");
	if (race->json)
		report_json_failure(who);
	exit(1);
}

/* Returns the wait status, with stdout and stderr in @output, rewound. */
int run_captured(char **argv, char **environment, FILE *output)
{
	struct contender c = { .command = argv, .environment = environment };

	start(lanes, &c, "/dev/null", fileno(output), fileno(output));
	finish();
	rewind(output);
	return lanes->status;
}

void run_prepare(const struct race *race, int lane)
{
	char *argv[4] = { "/bin/sh", "-c", (char *)race->prepare };
	struct contender shell = { .command = argv, .environment = environ };

	scratch_renew(lane);
	if (!race->prepare)
		return;
	start(&lanes[lane], &shell, "/dev/null", -1, lanes[lane].errors);
	finish();
	require_success(race, &lanes[lane], "the --prepare command", "system",
			false);
}

void run_once(const struct race *race, const struct contender *contender,
	      int output, struct sample *sample)
{
	start(lanes, contender, race->input, output, lanes->errors);
	finish();
	require_success(race, lanes, *contender->command, contender->name,
			false);
	*sample = lanes->sample;
}

static void get_ready(const struct race *race, double idle)
{
	struct timespec pause = { idle, (idle - (time_t)idle) * 1e9 };

	run_prepare(race, 0);
	if (race->scratch && race->method == METHOD_DUEL)
		run_prepare(race, 1);
	if (idle)
		nanosleep(&pause, NULL);
}

/* The baseline goes first, unless @swap. */
void run_round(const struct race *race, const struct contender *contender,
	       double idle, bool swap, struct round *round)
{
	const struct contender *sides[] = { race->baseline, contender };
	struct sample *samples[] = { &round->baseline, &round->contender };

	if (race->method == METHOD_TURNS) {
		for (int i = 0; i < 2; i++) {
			get_ready(race, idle);
			run_once(race, sides[i ^ swap], -1, samples[i ^ swap]);
		}
		return;
	}
	get_ready(race, idle);
	for (int i = 0; i < 2; i++)
		start(&lanes[i ^ swap], sides[i ^ swap], race->input, -1,
		      lanes[i ^ swap].errors);
	finish();
	for (int i = 0; i < 2; i++) {
		require_success(race, &lanes[i], *sides[i]->command,
				sides[i]->name, true);
		*samples[i] = lanes[i].sample;
	}
}

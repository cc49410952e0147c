// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Starting the command, and standing in for it towards whoever started us.
 *
 * The command stays in our process group, so signals to the group reach it by
 * themselves. Those to us alone are passed on. The kernel does not say which kind
 * a signal is, so a witness stays in the group too: an idle process with all
 * signals blocked. A signal that is pending there went to the whole group.
 */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

/* cat(1) ends when we do, however that happens. Without it, all is passed on. */
static void start_witness(struct command *command)
{
	char *const argv[] = { "cat", NULL }, *const envp[] = { NULL };
	posix_spawn_file_actions_t files;
	int ends[2];

	command->witness = 0;
	if (pipe2(ends, O_CLOEXEC))
		return;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
	posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null",
					 O_WRONLY, 0);
	if (posix_spawnp(&command->witness, *argv, &files, NULL, argv, envp)) {
		command->witness = 0;
		close(ends[1]);
	}
	command->witness_input = ends[1];
	posix_spawn_file_actions_destroy(&files);
	close(ends[0]);
}

static void end_witness(struct command *command)
{
	if (!command->witness)
		return;
	kill(command->witness, SIGKILL);
	waitpid(command->witness, NULL, 0);
	close(command->witness_input);
	command->witness = 0;
}

static bool was_witnessed(const struct command *command, int signal)
{
	struct proc_status status;

	return proc_status(command->witness, -1, &status) &&
	       is_pending(&status, signal);
}

/* Or a pipe's other end would not notice that the command has closed this one. */
static void let_go_of_streams(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	if (null < 0)
		return;
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	close(null);
}

void command_start(struct watcher *w, int (*become)(void *context),
		   void *context)
{
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	struct command *command = &w->command;
	int until_exec[2];
	sigset_t all;
	char byte;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &command->old_mask);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	command->signal_fd = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	if (command->signal_fd < 0 || pipe2(until_exec, O_CLOEXEC))
		die("cannot start the command: %m");
	start_witness(command);
	w->origin = clock_ns(CLOCK_BOOTTIME);
	command->pid = fork();
	if (command->pid < 0)
		die("cannot start the command: %m");
	if (!command->pid) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &command->old_mask, NULL);
		exit(become(context));
	}
	let_go_of_streams();
	close(until_exec[1]);
	while (read(until_exec[0], &byte, 1) < 0 && errno == EINTR)
		;
	close(until_exec[0]);
}

/* A shell takes the terminal back only once we have stopped too. */
static void stop_as_well(pid_t pid, int signal)
{
	static const struct timespec at_once;
	struct proc_stat stat;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, signal);
	/* From here on a SIGCONT cancels it, and an earlier one shows in the state. */
	kill(getpid(), signal);
	if (proc_stat(pid, &stat) && stat.state != 'T') {
		sigtimedwait(&set, NULL, &at_once);
		return;
	}
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void reap(struct watcher *w)
{
	struct command *command = &w->command;
	struct rusage usage;
	int status;
	pid_t pid;

	while ((pid = wait4(-1, &status, WNOHANG | WUNTRACED, &usage)) > 0) {
		struct tracked *p = process_find(w, pid);

		/* Whoever sends SIGSTOP to the command will not continue us. */
		if (WIFSTOPPED(status)) {
			if (pid == command->pid && WSTOPSIG(status) != SIGSTOP)
				stop_as_well(pid, WSTOPSIG(status));
			continue;
		}
		if (p) {
			process_end_as(w, p, status);
			w->public.largest_reaped =
				MAX(w->public.largest_reaped,
				    (uint64_t)usage.ru_maxrss << 10);
		}
		if (pid == command->witness) {
			close(command->witness_input);
			command->witness = 0;
		}
		if (pid == command->pid) {
			command->ended = true;
			command->status = status;
		}
	}
}

void command_take_signals(struct watcher *w)
{
	struct command *command = &w->command;
	struct signalfd_siginfo signals[16];
	ssize_t size = read(command->signal_fd, signals, sizeof(signals));
	bool witness_is_spent = false;

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*signals); i++) {
		int signal = signals[i].ssi_signo;

		/* Our own writes may raise SIGPIPE or SIGXFSZ. */
		if (signal == SIGCHLD ||
		    signals[i].ssi_pid == (uint32_t)w->self)
			continue;
		if (was_witnessed(command, signal))
			witness_is_spent = true;
		else if (!command->ended)
			kill(command->pid, signal);
		notify(w, signalled, signal);
	}
	if (witness_is_spent) {
		end_witness(command);
		start_witness(command);
	}
	reap(w);
}

void command_finish(struct watcher *w)
{
	struct command *command = &w->command;
	struct signalfd_siginfo late;

	end_witness(command);
	/* What ended the command must not end us before the report. */
	while (read(command->signal_fd, &late, sizeof(late)) > 0)
		;
	close(command->signal_fd);
	prctl(PR_SET_CHILD_SUBREAPER, 0);
	sigprocmask(SIG_SETMASK, &command->old_mask, NULL);
}

void watch_exit_as(int status)
{
	sigset_t set;

	if (!WIFSIGNALED(status))
		exit(WEXITSTATUS(status));
	fflush(NULL);
	/* Our core dump would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(WTERMSIG(status));
	/* The first process of a container cannot signal itself. */
	exit(128 + WTERMSIG(status));
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Keeps our process group from being orphaned while jobs may be held.
 *
 * A group is orphaned once none of its members has a parent in another group of the
 * same session, as when its shell exits. If a member is stopped at that moment, the
 * kernel sends SIGHUP to them all. So we keep two idle processes: the anchor, in a
 * group of its own, and its child, in ours. They end with us, and only after the kernel
 * has closed our files, which continues every held job.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "anchor.h"

/* A real-time signal, which nobody sends to a whole group. */
#define END_SIGNAL SIGRTMAX

/* Closing @ready tells that the caller is in its place. */
static void idle_until_told(pid_t parent, int ready)
{
	sigset_t set;

	prctl(PR_SET_PDEATHSIG, END_SIGNAL);
	close(ready);
	sigemptyset(&set);
	sigaddset(&set, END_SIGNAL);
	while (getppid() == parent && sigwaitinfo(&set, NULL) < 0)
		;
}

static _Noreturn void be_anchor(pid_t parent, int ready)
{
	pid_t group = getpgrp(), self = getpid(), child;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	/* The reader of a pipe must notice when the command closes it. */
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	setpgid(0, 0);
	child = fork();
	if (!child) {
		setpgid(0, group);
		idle_until_told(self, ready);
		_exit(0);
	}
	idle_until_told(parent, ready);
	if (child > 0 && !kill(child, SIGKILL))
		waitpid(child, NULL, 0);
	_exit(0);
}

pid_t anchor_start(void)
{
	pid_t self = getpid(), anchor;
	int ready[2];
	char byte;

	/* The first group of a session is an orphan already. 0 is of another namespace. */
	if (getpgrp() == getsid(0) || !getpgrp() || pipe2(ready, O_CLOEXEC))
		return 0;
	anchor = fork();
	if (!anchor)
		be_anchor(self, ready[1]);
	close(ready[1]);
	while (read(ready[0], &byte, 1) > 0)
		;
	close(ready[0]);
	return anchor < 0 ? 0 : anchor;
}

void anchor_end(pid_t anchor)
{
	siginfo_t state = {};

	/* If it was killed and the watcher has reaped it, its id may be another's by now. */
	if (!anchor || waitid(P_PID, anchor, &state, WEXITED | WNOHANG) ||
	    state.si_pid)
		return;
	kill(anchor, END_SIGNAL);
	waitpid(anchor, NULL, 0);
}

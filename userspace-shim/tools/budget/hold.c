// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Holds a process back with SIGSTOP, which needs nothing inside the process.
 *
 * The kernel itself continues it if we die, even by SIGKILL. For each held process
 * we keep both ends of a pipe, set up for signal-driven I/O with that process as the
 * owner and SIGCONT as the signal. Whichever end is closed first, the other sends
 * the signal. A dying process closes its files before its children are orphaned, so
 * they are spared the SIGHUP that an orphaned group with a stopped member gets.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "../watch/proc.h"
#include "hold.h"

static const char *text_of(pid_t pid, const char *name)
{
	int fd = proc_open(pid, name);
	const char *text;

	if (fd < 0)
		return NULL;
	text = proc_text(fd);
	close(fd);
	return text;
}

/*
 * A debugger reports a stop, a shell with job control takes it for the end of the
 * command, and some wrappers stop themselves in turn.
 */
static bool stop_would_be_noticed(const struct watched *process)
{
	static const char *const wrappers[] = { "su",	  "runuser", "sudo",
						"script", "nsenter", NULL };
	const char *parent = process->parent ? process->parent->program : "";
	const char *status = text_of(process->pid, "status");

	if (!status || proc_number(status, "TracerPid:"))
		return true;
	for (const char *const *name = wrappers; *name; name++)
		if (!strcmp(parent, *name))
			return true;
	return !fnmatch("*sh", parent, 0) &&
	       getpgid(process->pid) != getpgid(process->parent_pid);
}

static bool continue_on_close(int fd, pid_t pid)
{
	return !fcntl(fd, F_SETOWN, pid) && !fcntl(fd, F_SETSIG, SIGCONT) &&
	       !fcntl(fd, F_SETFL, O_ASYNC);
}

static void close_pipe(struct hold *hold)
{
	close(hold->pipe[0]);
	close(hold->pipe[1]);
}

bool hold_start(struct hold *hold, const struct watched *process)
{
	if (stop_would_be_noticed(process) || pipe2(hold->pipe, O_CLOEXEC))
		return false;
	hold->active = continue_on_close(hold->pipe[0], process->pid) &&
		       continue_on_close(hold->pipe[1], process->pid) &&
		       !kill(process->pid, SIGSTOP);
	if (!hold->active)
		close_pipe(hold);
	return hold->active;
}

void hold_renew(const struct watched *process)
{
	kill(process->pid, SIGSTOP);
}

void hold_end(struct hold *hold, const struct watched *process)
{
	/* Sandboxes that only imitate Linux may not send the pipe's signal. */
	if (process->end == WATCH_RUNNING || process->end == WATCH_EXECUTED)
		kill(process->pid, SIGCONT);
	close_pipe(hold);
	hold->active = false;
}

enum activity activity_of(pid_t pid)
{
	struct proc_stat stat;
	const char *function;

	if (!proc_stat(pid, &stat) || stat.state == 'R' || stat.state == 'D')
		return ACTIVITY_BUSY;
	/* Another budget may be holding it, and will let it go in time. */
	if (stat.state == 'T')
		return ACTIVITY_SLEEPING;
	/* A sleep that was stopped and continued goes on in restart_syscall(). */
	function = text_of(pid, "wchan") ?: "0";
	return *function == '0' || strstr(function, "sleep") ||
			       strstr(function, "restart") ?
		       ACTIVITY_SLEEPING :
		       ACTIVITY_BLOCKED;
}

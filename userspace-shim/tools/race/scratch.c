// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * --scratch: the directories that runs start in. Each lane has its own, which is
 * made anew for every run. Their paths have one length, so both sides do the same
 * work, and they repeat, so outputs that hold the path can be compared.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/program.h"
#include "../common/text.h"
#include "race.h"

/* Where the race was started, and the parent of the lanes' directories. */
static char *origin, *root;
static char *directories[2];

/* A signal handler calls this too. Builds may leave read-only directories. */
static void remove_tree(const char *path)
{
	static const char script[] =
		"rm -rf \"$0\" 2>/dev/null || { chmod -R u+rwX \"$0\"; rm -rf \"$0\"; }";
	pid_t pid = fork();

	if (!pid) {
		execl("/bin/sh", "sh", "-c", script, path, NULL);
		_exit(127);
	}
	if (pid > 0)
		waitpid(pid, NULL, 0);
}

void scratch_end(void)
{
	if (root && !chdir("/"))
		remove_tree(root);
}

static const char *from_origin(const char *path)
{
	return *path == '/' ? path : text_format("%s/%s", origin, path);
}

/* The program is still found from where the race was started. */
static void anchor(struct contender *c)
{
	c->program = c->program ?: find_command(*c->command, getenv("PATH"));
	if (c->program)
		c->program = from_origin(c->program);
	/* Some compilers find their parts by this word. */
	if (strchr(*c->command, '/'))
		*c->command = (char *)from_origin(*c->command);
}

void scratch_begin(struct race *race)
{
	const char *parent = getenv("TMPDIR");
	char *made;

	origin = getcwd(NULL, 0);
	if (!origin)
		die("cannot tell the current directory: %m");
	parent = from_origin(parent && *parent ? parent : "/tmp");
	made = text_format("%s/ashlar-race-XXXXXX", parent);
	if (!mkdtemp(made))
		die("cannot create a directory in %s: %m", parent);
	root = made;
	atexit(scratch_end);
	for (int lane = 0; lane < 2; lane++)
		directories[lane] = text_format("%s/%c", root, 'a' + lane);
	race->input = from_origin(race->input);
	for_each_contender(c, race)
		anchor(c);
}

void scratch_renew(int lane)
{
	if (!root)
		return;
	/* A shell complains if it starts in a directory that has gone. */
	if (chdir(root))
		die("cannot enter %s: %m", root);
	remove_tree(directories[lane]);
	if (mkdir(directories[lane], 0777))
		die("cannot create %s: %m", directories[lane]);
}

const char *scratch_enter(int lane)
{
	if (root && chdir(directories[lane]))
		die("cannot enter %s: %m", directories[lane]);
	return directories[lane];
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finding the new processes of the build.
 *
 * The kernel hands out ids in order, and /proc/loadavg ends with the last one. So
 * a round tries only the ids that are new, and costs one read if there are none.
 * /proc is listed when ids wrap, where that figure is missing, and once a second
 * in any case. As we are the subreaper, each process of the build has a parent
 * that we know.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

/* Past this many new ids, a listing is cheaper than trying each. */
#define MOST_TRIES 256

static pid_t read_last_pid(const struct discovery *d)
{
	const char *text = proc_text(d->last_pid_fd);

	return text ? atoi(strrchr(text, ' ') ?: "") : 0;
}

static int by_pid(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

static bool was_listed(const struct discovery *d, pid_t pid)
{
	return d->nr_listed &&
	       bsearch(&pid, d->listed, d->nr_listed, sizeof(pid), by_pid);
}

static bool is_followed(const struct watcher *w, pid_t pid)
{
	const struct tracked *p = process_find(w, pid);

	return p && is_running(p);
}

/* Returns whether @pid belongs to the build. */
static bool consider(struct watcher *w, pid_t pid)
{
	struct proc_stat stat;

	if (process_find(w, pid))
		return true;
	if (pid == w->command.witness || !proc_stat(pid, &stat) ||
	    stat.is_thread)
		return false;
	/* A zombie that we have reported already may linger for its parent. */
	if (stat.is_zombie)
		return false;
	/* After ids have wrapped, a child comes before its parent. */
	if (stat.parent != w->self && !is_followed(w, stat.parent) &&
	    (!stat.parent || was_listed(&w->discovery, stat.parent) ||
	     !consider(w, stat.parent)))
		return false;
	process_attach(w, pid, &stat);
	return true;
}

static void list_processes(struct watcher *w, bool considering)
{
	struct discovery *d = &w->discovery;
	DIR *proc = opendir("/proc");
	size_t count = 0, room = 0;
	struct dirent *entry;
	pid_t *pids = NULL;

	if (!proc)
		return;
	while ((entry = readdir(proc))) {
		pid_t pid = atoi(entry->d_name);

		if (!pid)
			continue;
		if (count == room) {
			room = 2 * room + 256;
			pids = resize_array(pids, room, sizeof(*pids));
		}
		pids[count++] = pid;
		if (considering && !was_listed(d, pid))
			consider(w, pid);
	}
	closedir(proc);
	if (count)
		qsort(pids, count, sizeof(*pids), by_pid);
	free(d->listed);
	d->listed = pids;
	d->nr_listed = count;
	d->listed_at = w->public.now;
}

/* What exists now is none of the build's, even if it is our child. */
void discovery_start(struct watcher *w)
{
	struct discovery *d = &w->discovery;

	d->last_pid_fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
	d->last = read_last_pid(d);
	d->tried = d->last;
	list_processes(w, false);
}

void discover(struct watcher *w)
{
	struct discovery *d = &w->discovery;
	pid_t last = read_last_pid(d);

	if (!last || last < d->last || last - d->tried > MOST_TRIES ||
	    w->public.now >= d->listed_at + SECOND)
		list_processes(w, true);
	else
		/* An id is taken a little before its process shows, so try twice. */
		for (pid_t pid = d->tried + 1; pid <= last; pid++)
			consider(w, pid);
	d->tried = MIN(d->last, last);
	d->last = last;
	d->previous_round = w->public.now;
}

void discovery_finish(struct watcher *w)
{
	close(w->discovery.last_pid_fd);
	free(w->discovery.listed);
}

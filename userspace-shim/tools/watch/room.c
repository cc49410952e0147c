// SPDX-License-Identifier: GPL-2.0 OR MIT
/* How much memory there is for a build, and how often it has run out. */
#include <fcntl.h>
#include <mntent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/text.h"
#include "internal.h"

/* The files of a memory controller, and the keys in its memory.stat. */
struct controller {
	const char *limit, *usage, *events;
	const char *reclaimable[3];
};

static const struct controller version_1 = {
	"memory.limit_in_bytes",
	"memory.usage_in_bytes",
	"memory.oom_control",
	{ "total_active_file ", "total_inactive_file " },
};

static const struct controller version_2 = {
	"memory.max",
	"memory.current",
	"memory.events",
	{ "active_file ", "inactive_file ", "slab_reclaimable " },
};

struct cgroup {
	const struct controller *files;
	char *path; /* of its directory, or NULL */
	size_t mount_length; /* of the part of that where the hierarchy is mounted */
};

static char *find_mount(const struct controller *files)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;
	char *path = NULL;

	while (mounts && !path && (mount = getmntent(mounts)))
		if (files == &version_2 ? !strcmp(mount->mnt_type, "cgroup2") :
					  !strcmp(mount->mnt_type, "cgroup") &&
						  hasmntopt(mount, "memory"))
			path = text_format("%s", mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return path;
}

/* A container may have only its own part of the hierarchy mounted. */
static char *find_below(const char *mount, const char *name)
{
	for (;; name += 1 + strcspn(name + 1, "/")) {
		char *path = text_format("%s%s", mount, name);

		if (!*name || !access(path, F_OK))
			return path;
		free(path);
	}
}

static struct cgroup find_cgroup(void)
{
	const char *text = proc_text_of("/proc/self/cgroup") ?: "";
	const char *line = strstr(text, ":memory:");
	struct cgroup cgroup = { .files = line ? &version_1 : &version_2 };
	char *name, *mount;

	line = line ?: strstr(text, "0::");
	line = line ? strchr(line, '/') : NULL;
	if (!line)
		return cgroup;
	name = text_format("%.*s", (int)strcspn(line, "\n"), line);
	mount = find_mount(cgroup.files);
	if (mount) {
		cgroup.path = find_below(mount, name);
		cgroup.mount_length = strlen(mount);
	}
	free(mount);
	free(name);
	return cgroup;
}

static bool go_to_parent(struct cgroup *cgroup)
{
	char *slash = strrchr(cgroup->path + cgroup->mount_length, '/');

	if (slash)
		*slash = '\0';
	return slash;
}

static const char *text_in(const struct cgroup *cgroup, const char *name)
{
	char *path = text_format("%s/%s", cgroup->path, name);
	const char *text = proc_text_of(path);

	free(path);
	return text ?: "";
}

/* The kernel drops cached files before it kills, so they count as room. */
static uint64_t room_in(const struct cgroup *cgroup)
{
	const struct controller *files = cgroup->files;
	uint64_t limit = strtoull(text_in(cgroup, files->limit), NULL, 10);
	uint64_t used = strtoull(text_in(cgroup, files->usage), NULL, 10);
	const char *stat = text_in(cgroup, "memory.stat");

	if (!limit)
		return UINT64_MAX;
	for (size_t i = 0; i < 3 && files->reclaimable[i]; i++)
		used -= MIN(used, proc_number(stat, files->reclaimable[i]));
	return limit > used ? limit - used : 1;
}

struct room watch_room(void)
{
	const char *machine = proc_text_of("/proc/meminfo") ?: "";
	struct room room = { proc_number(machine, "MemAvailable:") << 10,
			     false };
	struct cgroup cgroup = find_cgroup();

	if (!cgroup.path)
		return room;
	do {
		uint64_t bytes = room_in(&cgroup);

		if (bytes < room.bytes)
			room = (struct room){ bytes, true };
	} while (go_to_parent(&cgroup));
	free(cgroup.path);
	return room;
}

static int open_counter(void)
{
	struct cgroup cgroup = find_cgroup();
	int fd = -1;

	if (cgroup.path) {
		char *path =
			text_format("%s/%s", cgroup.path, cgroup.files->events);

		fd = open(path, O_RDONLY | O_CLOEXEC);
		free(path);
		free(cgroup.path);
	}
	return fd >= 0 ? fd : open("/proc/vmstat", O_RDONLY | O_CLOEXEC);
}

void oom_counter_open(struct watcher *w)
{
	w->oom_fd = open_counter();
	w->oom_kills_before =
		proc_number(proc_text(w->oom_fd) ?: "", "oom_kill ");
}

/* A file that can no longer be read would wake us without end. */
void oom_counter_update(struct watcher *w)
{
	const char *text = proc_text(w->oom_fd);

	if (text) {
		w->public.oom_kills =
			proc_number(text, "oom_kill ") - w->oom_kills_before;
	} else if (w->oom_fd >= 0) {
		close(w->oom_fd);
		w->oom_fd = -1;
	}
}

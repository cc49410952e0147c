// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Why a process has no stacks. That can be found out only while it lives. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../common/elf-file.h"
#include "../common/text.h"
#include "internal.h"

static enum entry_obstacle obstacle_in_program(pid_t pid)
{
	char *path = text_format("/proc/%d/exe", pid);
	enum entry_obstacle found = OBSTACLE_NONE;
	struct elf elf;

	if (elf_open(&elf, path)) {
		/* A loader that was run as a command has no interpreter either. */
		if (!elf.has_interpreter && !elf.has_soname)
			found = OBSTACLE_STATIC;
		else if (elf.has_interpreter && elf_defines_malloc(&elf))
			found = OBSTACLE_OWN_MALLOC;
	}
	close(elf.fd);
	free(path);
	return found;
}

static bool has_lost_settings(pid_t pid, const char *directory)
{
	char *path = text_format("/proc/%d/environ", pid), *entry = NULL;
	char *wanted = text_format("ASHLAR_STATS=%s", directory);
	bool has_stats = false, has_preload = false;
	FILE *in = fopen(path, "re");
	size_t size;

	while (in && getdelim(&entry, &size, '\0', in) > 0) {
		has_stats |= !strcmp(entry, wanted);
		has_preload |=
			!strncmp(entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) &&
			strstr(entry, "ashlar");
	}
	if (in)
		fclose(in);
	free(entry);
	free(wanted);
	free(path);
	return in && !(has_stats && has_preload);
}

static bool is_other_users(pid_t pid)
{
	char *path = text_format("/proc/%d", pid);
	struct stat st;
	bool other = !stat(path, &st) && st.st_uid != geteuid();

	free(path);
	return other;
}

enum entry_obstacle find_obstacle(const struct watched *process,
				  const char *directory)
{
	enum entry_obstacle found = obstacle_in_program(process->pid);

	/* A static program may have Ashlar inside, and be hindered by something else. */
	if (process->inside.present || found == OBSTACLE_OWN_MALLOC)
		return found == OBSTACLE_OWN_MALLOC ? found :
						      OBSTACLE_SMALL_HEAP;
	if (process->forked && process->parent &&
	    process->parent->inside.present)
		return OBSTACLE_CLONE;
	if (is_other_users(process->pid))
		return OBSTACLE_OTHER_USER;
	if (has_lost_settings(process->pid, directory))
		return OBSTACLE_ENVIRONMENT;
	return found ?: OBSTACLE_OUT_OF_REACH;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Where a program's libraries are. Only the loader knows all the rules, so it is
 * asked: the system's own, since the program may name anything as its loader.
 */
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../common/text.h"
#include "libraries.h"

static bool has_musl_loader(const struct elf *elf, char loader[PATH_MAX])
{
	ElfW(Phdr) s;

	for (int n = 0; elf_segment(elf, n, &s); n++)
		if (s.p_type == PT_INTERP &&
		    pread(elf->fd, loader, PATH_MAX - 1, s.p_offset) > 0)
			return !fnmatch("/lib/ld-musl-*.so.1", loader,
					FNM_PATHNAME);
	return false;
}

/* Lines of "\tNAME => PATH (ADDRESS)". */
static FILE *list_libraries(const struct elf *elf, const char *program)
{
	char loader[PATH_MAX] = "";
	/* $ORIGIN is the directory of the file itself, not of a link to it. */
	char *path = realpath(program, NULL);
	char *glibc[3] = { "ldd", path, NULL };
	char *musl[4] = { loader, "--list", path, NULL };
	char **argv = has_musl_loader(elf, loader) ? musl : glibc;
	posix_spawn_file_actions_t files;
	FILE *list = tmpfile();
	pid_t pid;

	if (!list)
		die("cannot create a temporary file: %m");
	unsetenv("LD_PRELOAD");
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, fileno(list), 1);
	posix_spawn_file_actions_addopen(&files, 2, "/dev/null", O_WRONLY, 0);
	if (path && !posix_spawnp(&pid, argv[0], &files, NULL, argv, environ))
		waitpid(pid, NULL, 0);
	posix_spawn_file_actions_destroy(&files);
	free(path);
	return list;
}

char *find_library(const struct elf *elf, const char *program, const char *name)
{
	char *start, *line = NULL, *found = NULL;
	static FILE *list;
	size_t size = 0;

	if (strchr(name, '/'))
		return text_format("%s", name);
	list = list ?: list_libraries(elf, program);
	rewind(list);
	start = text_format("\t%s => ", name);
	while (!found && getline(&line, &size, list) > 0) {
		char *address = strrchr(line, '(');

		if (!address || strncmp(line, start, strlen(start)))
			continue;
		address[-1] = '\0';
		found = text_format("%s", line + strlen(start));
	}
	free(line);
	free(start);
	return found;
}

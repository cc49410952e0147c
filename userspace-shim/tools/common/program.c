// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Tells from a program's file whether preloading can reach its malloc. */
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "elf-file.h"
#include "preload.h"
#include "program.h"
#include "text.h"

/* The kernel's limits on "#!" lines: their length, and their nesting. */
#define SCRIPT_LINE 256
#define SCRIPT_DEPTH 4

bool defines_malloc(const char *path)
{
	struct elf elf;
	bool found = elf_open(&elf, path) && elf_defines_malloc(&elf);

	close(elf.fd);
	return found;
}

static bool needs_sanitizer(const struct elf *elf)
{
	char name[PATH_MAX];

	for (int n = 0; elf_needed(elf, n, name); n++)
		if (!fnmatch("lib[alt]san.so*", name, 0) ||
		    !fnmatch("libclang_rt.asan*", name, 0))
			return true;
	return false;
}

static const char *elf_obstacle(const struct elf *elf, const char *library,
				bool *harmful)
{
	struct stat st;
	struct elf lib;
	bool known = elf_open(&lib, library);

	close(lib.fd);
	if (known && (elf->header.e_machine != lib.header.e_machine ||
		      elf->header.e_phentsize != lib.header.e_phentsize))
		return "is built for another architecture";
	/* The loader itself has no interpreter either, but it has a soname. */
	if (!elf->has_interpreter)
		return elf->has_soname ? NULL : "is statically linked";
	if (elf->libc && lib.libc && elf->libc != lib.libc) {
		*harmful = true;
		return "is built for another C library";
	}
	if (!fstat(elf->fd, &st) &&
	    ((st.st_mode & S_ISUID && st.st_uid != getuid()) ||
	     (st.st_mode & S_ISGID && st.st_gid != getgid())))
		return "is set-user-ID or set-group-ID";
	if (elf_defines_malloc(elf))
		return "has its own malloc";
	if (needs_sanitizer(elf))
		return "has a sanitizer's malloc";
	return NULL;
}

static bool is_executable(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

char *find_command(const char *name, const char *search_path)
{
	const char *dir = search_path ?: "/bin:/usr/bin";

	if (strchr(name, '/'))
		return is_executable(name) ? text_format("%s", name) : NULL;
	for (;; dir++) {
		int len = strcspn(dir, ":");
		char *path =
			text_format("%.*s%s%s", len, dir, len ? "/" : "", name);

		if (is_executable(path))
			return path;
		free(path);
		dir += len;
		if (!*dir)
			return NULL;
	}
}

static char *script_interpreter(int fd)
{
	char line[SCRIPT_LINE + 1] = "", *name;

	if (pread(fd, line, SCRIPT_LINE, 0) < 2 || memcmp(line, "#!", 2))
		return NULL;
	name = strtok(line + 2, " \t\n");
	return name ? text_format("%s", name) : NULL;
}

/*
 * The rustc in PATH is often rustup under another name, and only rustup knows
 * which compiler that will start. Returns that compiler, or else NULL.
 */
static char *behind_rustup(const char *path, const char *first_argument)
{
	const char *name = basename(path);
	char *rustup = text_format("%.*srustup", (int)(name - path), path);
	/* Only ask: any download is for the command itself to start. */
	char *argv[8] = { "env", "RUSTUP_AUTO_INSTALL=0", rustup, "which",
			  "rustc" };
	char *found = NULL;
	posix_spawn_file_actions_t files;
	char answer[PATH_MAX] = "";
	int out = -1, status = -1;
	pid_t pid;

	if (first_argument && *first_argument == '+') {
		argv[5] = "--toolchain";
		argv[6] = (char *)first_argument + 1;
	}
	if (!strcmp(name, "rustc") && same_file(path, rustup))
		out = memfd_create("rustup", MFD_CLOEXEC);
	if (out >= 0) {
		posix_spawn_file_actions_init(&files);
		posix_spawn_file_actions_adddup2(&files, out, 1);
		posix_spawn_file_actions_addopen(&files, 2, "/dev/null",
						 O_WRONLY, 0);
		if (!posix_spawnp(&pid, argv[0], &files, NULL, argv, environ))
			waitpid(pid, &status, 0);
		posix_spawn_file_actions_destroy(&files);
		if (!status && pread(out, answer, sizeof(answer) - 1, 0) > 0)
			found = text_format("%.*s", (int)strcspn(answer, "\n"),
					    answer);
		close(out);
	}
	free(rustup);
	return found;
}

struct obstacle preload_obstacle(char **command, const char *library)
{
	char *path = find_command(command[0], getenv("PATH"));
	struct obstacle found = {};

	for (int depth = 0; path && depth <= SCRIPT_DEPTH; depth++) {
		char *next = behind_rustup(path, command[1]);
		const char *why = NULL;
		struct elf elf;

		if (elf_open(&elf, path) && !next)
			why = elf_obstacle(&elf, library, &found.harmful);
		else if (!next)
			next = script_interpreter(elf.fd);
		close(elf.fd);
		if (why)
			found.why = text_format("%s %s", path, why);
		free(path);
		path = next;
	}
	free(path);
	return found;
}

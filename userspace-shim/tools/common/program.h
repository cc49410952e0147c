/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_COMMON_PROGRAM_H
#define ASHLAR_TOOLS_COMMON_PROGRAM_H

#include <stdbool.h>

struct obstacle {
	char *why; /* NULL if nothing is seen to stand in the way */
	bool harmful; /* preloading would keep the program from starting */
};

/*
 * What keeps a preloaded @library from replacing the malloc of @command, an
 * argument vector as for execvp().
 */
struct obstacle preload_obstacle(char **command, const char *library);

bool defines_malloc(const char *path);

/* The file that execvp() would run with this value of PATH, or NULL. */
char *find_command(const char *name, const char *search_path);

#endif

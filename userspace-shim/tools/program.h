/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_PROGRAM_H
#define ASHLAR_TOOLS_PROGRAM_H

#include <stdbool.h>

/*
 * Why preloading @library cannot replace the malloc of @command, which is
 * looked for as by execvp(). NULL if nothing is seen to stand in the way.
 */
char *preload_obstacle(const char *command, const char *library);

bool defines_malloc(const char *path);

#endif

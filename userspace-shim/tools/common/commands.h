/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The subcommands. Each gets its own name as argv[0]. */
#ifndef ASHLAR_TOOLS_COMMON_COMMANDS_H
#define ASHLAR_TOOLS_COMMON_COMMANDS_H

#include <stdbool.h>

int run_main(int argc, char **argv);
int race_main(int argc, char **argv);
int check_main(int argc, char **argv);
int stat_main(int argc, char **argv);
int heap_main(int argc, char **argv);

/* ashlar run, from its NAME=VALUE words on. Returns a status if that fails. */
int run_command(char **argv, bool quiet, bool malloc_only);

#endif

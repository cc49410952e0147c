/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_TOOLS_CHECK_LIBRARIES_H
#define ASHLAR_TOOLS_CHECK_LIBRARIES_H

#include "../common/elf-file.h"

/* The file that the loader gives @program, open as @elf, for @name; or NULL. */
char *find_library(const struct elf *elf, const char *program,
		   const char *name);

#endif

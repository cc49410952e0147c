// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Linked with program.c, it writes the profile to own.profraw at exit. */
#include <stdio.h>
#include <stdlib.h>

#include "program.h"

int __llvm_profile_runtime;

static void write_profile(void)
{
	size_t size = __llvm_profile_get_size_for_buffer();
	FILE *file = fopen("own.profraw", "w");
	char *bytes = malloc(size);

	if (__llvm_profile_write_buffer(bytes))
		abort();
	fwrite(bytes, 1, size, file);
	fclose(file);
}

static void __attribute__((constructor)) start(void)
{
	atexit(write_profile);
}

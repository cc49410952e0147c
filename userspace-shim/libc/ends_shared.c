// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Only libc can search the PATH, and in a static link this would hide its function. */
#include <ashlar/types.h>
#include <dlfcn.h>
#include <unistd.h>

#include "ends.h"

ASHLAR_API int execvpe(const char *file, char *const argv[], char *const envp[])
{
	__typeof__(execvpe) *real = dlsym(RTLD_NEXT, "execvpe");

	/* A library that comes after libc has none next, and hides nothing. */
	if (!real)
		real = dlsym(RTLD_DEFAULT, "execvpe");
	return execute(real(file, argv, envp));
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Prints the real path of the file that provides this process's malloc. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
	Dl_info info;

	if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &info))
		return 1;
	puts(realpath(info.dli_fname, NULL));
	return 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Stops a dynamic program whose link has hidden the malloc family, as
 * --exclude-libs or a version script can. libc would keep its own heap, and the
 * first block to cross between the two would crash. No linker reports this.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "malloc.h"

/* The reference is weak so that a static link does not pull in the loader. */
void *find_if_dynamic(void *handle, const char *name) __asm__("dlsym")
	__attribute__((__weak__));

/* lld's --wrap renames even our references, but not those to glibc's aliases. */
#ifdef __GLIBC__
#define UNWRAPPED(name) __libc_##name
#else
#define UNWRAPPED(name) name
#endif

static void expect_exported(const char *name, void *linked, void *unwrapped)
{
	void *found = find_if_dynamic(RTLD_DEFAULT, name);

	if (!found || found == linked || found == unwrapped)
		return;
	dprintf(STDERR_FILENO,
		"ashlar: this program's link hides %s from libc; export the malloc family, which --exclude-libs or a version script has made local\n",
		name);
	abort();
}

#define EXPECT_EXPORTED(name) expect_exported(#name, name, UNWRAPPED(name))

static __attribute__((__constructor__(101))) void check_exports(void)
{
	if (!find_if_dynamic || !getauxval(AT_BASE))
		return;
	EXPECT_EXPORTED(malloc);
	EXPECT_EXPORTED(calloc);
	EXPECT_EXPORTED(realloc);
	EXPECT_EXPORTED(free);
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_STATS_LOADER_H
#define ASHLAR_STATS_LOADER_H

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/auxv.h>

/* It had a library of its own, which users of the archives need not link. */
#if defined(__GLIBC__) && __GLIBC_MINOR__ < 34
#pragma weak dlsym
#define HAVE_DLSYM (dlsym != NULL)
#else
#define HAVE_DLSYM 1
#endif

/* Not by AT_BASE, which is 0 if the loader was run as a command. */
static inline bool have_loader(void)
{
	const Elf64_Phdr *segments = (void *)getauxval(AT_PHDR);

	for (size_t i = getauxval(AT_PHNUM); i--;)
		if (segments[i].p_type == PT_INTERP)
			return true;
	return false;
}

/* dlsym(), or NULL in a static program. */
static inline void *loader_symbol(void *handle, const char *name)
{
	return HAVE_DLSYM && have_loader() ? dlsym(handle, name) : NULL;
}

#endif /* ASHLAR_STATS_LOADER_H */

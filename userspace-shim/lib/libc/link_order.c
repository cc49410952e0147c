// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A program that names libc before libashlar-malloc.so keeps libc's malloc. No
 * linker option can mend that or detect it, so the library says so itself.
 */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "../../shim/kernel/os/os.h"
#include "marker.h"

#ifdef __GLIBC__

static bool needs_ashlar(const struct link_map *program)
{
	static const char name[] = "libashlar-malloc.so";
	const char *strings = NULL;
	const Elf64_Dyn *entry;

	for (entry = program->l_ld; entry->d_tag; entry++)
		if (entry->d_tag == DT_STRTAB)
			strings = (const char *)entry->d_un.d_ptr;
	/* The loader does not relocate a read-only dynamic section. */
	if ((Elf64_Addr)strings < program->l_addr)
		strings += program->l_addr;
	for (entry = program->l_ld; entry->d_tag; entry++)
		if (entry->d_tag == DT_NEEDED &&
		    !strncmp(strings + entry->d_un.d_val, name, strlen(name)))
			return true;
	return false;
}

void ashlar_as_malloc(void)
{
	struct link_map *map;
	bool after_libc = false;
	Dl_info info;

	if (!dladdr1(_DYNAMIC, &info, (void **)&map, RTLD_DL_LINKMAP))
		return;
	for (; map->l_prev; map = map->l_prev)
		after_libc |= !strcmp(basename(map->l_name), "libc.so.6");
	/* A plugin may well want only the ashlar_* functions. */
	if (after_libc && needs_ashlar(map))
		os_warn("libc comes before libashlar-malloc.so in this program, so malloc is not Ashlar's; link with \"pkg-config --libs ashlar-malloc-static\"");
}

#endif

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <dlfcn.h>
#include <linux/sizes.h>
#include <string.h>
#include <sys/auxv.h>

#include "loaded.h"

/* Since glibc 2.35 this needs no lock, which a caller of malloc might deadlock on. */
#ifdef DLFO_EH_SEGMENT_TYPE

static void find_segments(struct loaded *object)
{
	const Elf64_Ehdr *header = (void *)object->start;

	if (!*object->name) {
		object->segments = (void *)getauxval(AT_PHDR);
		object->nr_segments = getauxval(AT_PHNUM);
	} else if (!memcmp(header->e_ident, ELFMAG, SELFMAG) &&
		   header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) <=
			   SZ_4K) {
		object->segments = (void *)header + header->e_phoff;
		object->nr_segments = header->e_phnum;
	}
}

bool ashlar_loaded_find(uintptr_t address, struct loaded *object)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found))
		return false;
	*object = (struct loaded){
		.start = (uintptr_t)found.dlfo_map_start,
		.size = found.dlfo_map_end - found.dlfo_map_start,
		.bias = found.dlfo_link_map->l_addr,
		.name = found.dlfo_link_map->l_name,
	};
	find_segments(object);
	return true;
}

#else

/* @context comes with the address as its start. */
static int take_if_inside(struct dl_phdr_info *info, size_t size, void *context)
{
	struct loaded *object = context;

	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &info->dlpi_phdr[i];
		uintptr_t start = info->dlpi_addr + segment->p_vaddr;

		if (segment->p_type != PT_LOAD ||
		    object->start - start >= segment->p_memsz)
			continue;
		*object = (struct loaded){
			.start = start,
			.size = segment->p_memsz,
			.bias = info->dlpi_addr,
			.segments = info->dlpi_phdr,
			.nr_segments = info->dlpi_phnum,
			/* musl's name for a static program is true only inside it. */
			.name = strcmp(info->dlpi_name, "/proc/self/exe") ?
					info->dlpi_name :
					"",
		};
		return 1;
	}
	return 0;
}

bool ashlar_loaded_find(uintptr_t address, struct loaded *object)
{
	object->start = address;
	return dl_iterate_phdr(take_if_inside, object);
}

#endif

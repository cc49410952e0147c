// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * In a stripped binary, binutils' addr2line gives a function that is not exported
 * the name of the last one before it that is.
 */
#include <stdlib.h>

#include "../common/elf-file.h"
#include "../common/text.h"
#include "profile.h"

static bool find_section(const struct elf *elf, uint32_t type,
			 Elf64_Shdr *section)
{
	off_t at = elf->header.e_shoff;

	for (int n = 0; n < elf->header.e_shnum; n++, at += sizeof(*section))
		if (elf_read(elf, section, at) && section->sh_type == type)
			return true;
	return false;
}

static size_t first_from(struct location **locations, size_t count,
			 uint64_t address)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (locations[middle]->address < address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void mark_exported(const struct elf *elf, struct location **locations,
			  size_t count, bool *exported)
{
	Elf64_Shdr table;
	Elf64_Sym symbol;

	if (!find_section(elf, SHT_DYNSYM, &table))
		return;
	for (uint64_t at = 0;
	     at < table.sh_size && elf_read(elf, &symbol, table.sh_offset + at);
	     at += sizeof(symbol)) {
		size_t i = first_from(locations, count, symbol.st_value);

		while (symbol.st_shndx != SHN_UNDEF && i < count &&
		       locations[i]->address - symbol.st_value < symbol.st_size)
			exported[i++] = true;
	}
}

void forget_guessed_names(struct location **locations, size_t count)
{
	bool *exported = zeroed_array(count, sizeof(*exported));
	Elf64_Shdr table;
	struct elf elf;

	if (elf_open(&elf, locations[0]->binary->path) &&
	    !find_section(&elf, SHT_SYMTAB, &table)) {
		mark_exported(&elf, locations, count, exported);
		for (size_t i = 0; i < count; i++) {
			struct location *location = locations[i];

			if (exported[i] || !location->named ||
			    *location->lines->file)
				continue;
			location->named = false;
			location->nr_lines = 0;
		}
	}
	close(elf.fd);
	free(exported);
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The build id of a binary, as the sampler and its reader both take it. */
#ifndef ASHLAR_FORMAT_BUILD_ID_H
#define ASHLAR_FORMAT_BUILD_ID_H

#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "stats-format.h"

/* Takes the id from @notes, the bytes of the PT_NOTE @segment, if it is there. */
static inline void build_id_find(struct stats_binary *binary,
				 const Elf64_Phdr *segment, const char *notes)
{
	size_t align = segment->p_align == 8 ? 8 : 4;
	size_t at = 0, name, id;
	Elf64_Nhdr note;

	while (at + sizeof(note) <= segment->p_filesz) {
		memcpy(&note, notes + at, sizeof(note));
		name = at + sizeof(note);
		id = roundup(name + note.n_namesz, align);
		if (id + note.n_descsz > segment->p_filesz)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
		    !memcmp(notes + name, "GNU", 4)) {
			binary->build_id_size =
				MIN(note.n_descsz, sizeof(binary->build_id));
			memcpy(binary->build_id, notes + id,
			       binary->build_id_size);
			return;
		}
		at = roundup(id + note.n_descsz, align);
	}
}

/* @hex has room for two digits a byte, and a NUL. */
static inline void build_id_spell(const struct stats_binary *binary, char *hex)
{
	for (size_t i = 0; i < binary->build_id_size; i++)
		sprintf(hex + 2 * i, "%02x", binary->build_id[i]);
}

#endif /* ASHLAR_FORMAT_BUILD_ID_H */

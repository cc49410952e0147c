/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The ELF notes that "ashlar check" reads. Unlike symbols and strings, a note
 * outlasts both strip and --gc-sections.
 */
#ifndef ASHLAR_FORMAT_NOTE_H
#define ASHLAR_FORMAT_NOTE_H

#include <elf.h>

#define NOTE_OWNER "Ashlar"

/*
 * Some tools look at a note's type and not at its owner, and small types mean a
 * build id and the like. Ours start with "AS"; only their lowest byte tells them
 * apart.
 */
enum note_type {
	NOTE_CORE = 0x41530003,
	NOTE_MALLOC = 0x41530004
};

struct note {
	Elf64_Nhdr header;
	char owner[8];
};

#define DEFINE_NOTE(type)                                                      \
	static const struct note note_##type                                   \
		__attribute__((__section__(".note.ashlar"), __aligned__(4),    \
			       __used__)) = { { sizeof(NOTE_OWNER), 0, type }, \
					      NOTE_OWNER }

#endif /* ASHLAR_FORMAT_NOTE_H */

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* An ELF file as the loader sees it: segments, and no sections. */
#ifndef ASHLAR_TOOLS_COMMON_ELF_FILE_H
#define ASHLAR_TOOLS_COMMON_ELF_FILE_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <unistd.h>

struct elf {
	ElfW(Ehdr) header;
	int fd;
	bool has_interpreter, has_soname;
	/* File offsets of the dynamic tables, or 0. */
	off_t dynamic, symbols, strings, gnu_hash, sysv_hash;
	enum {
		LIBC_UNKNOWN,
		LIBC_GNU,
		LIBC_OTHER
	} libc;
};

#define elf_read(elf, object, offset)                           \
	(pread((elf)->fd, object, sizeof(*(object)), offset) == \
	 sizeof(*(object)))

/* Returns whether @path is an ELF file. Close elf->fd either way. */
bool elf_open(struct elf *elf, const char *path);

/* These return false past the last one, or if it cannot be read. */
bool elf_segment(const struct elf *elf, int n, ElfW(Phdr) * segment);
bool elf_needed(const struct elf *elf, int n, char name[PATH_MAX]);

/* Where the file holds @address, or 0. */
off_t elf_offset(const struct elf *elf, ElfW(Addr) address);

/* Whether it offers a malloc to the loader. */
bool elf_defines_malloc(const struct elf *elf);

#endif

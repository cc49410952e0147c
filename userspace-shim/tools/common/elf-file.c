// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Everything is read with pread(), so a damaged file can only look unhelpful. */
#include <fcntl.h>
#include <string.h>

#include "elf-file.h"

/* More entries than any real dynamic section or hash chain has. */
#define WALK_LIMIT 4096

bool elf_segment(const struct elf *elf, int n, ElfW(Phdr) * segment)
{
	return n < elf->header.e_phnum &&
	       elf_read(elf, segment,
			elf->header.e_phoff + n * sizeof(*segment));
}

off_t elf_offset(const struct elf *elf, ElfW(Addr) address)
{
	ElfW(Phdr) s;

	for (int n = 0; elf_segment(elf, n, &s); n++)
		if (s.p_type == PT_LOAD && address - s.p_vaddr < s.p_filesz)
			return address - s.p_vaddr + s.p_offset;
	return 0;
}

static bool elf_string_starts(const struct elf *elf, size_t index,
			      const char *prefix, ssize_t size)
{
	char found[16];

	return pread(elf->fd, found, size, elf->strings + index) == size &&
	       !memcmp(found, prefix, size);
}

#define elf_string_is(elf, index, text) \
	elf_string_starts(elf, index, text, sizeof(text))

static bool elf_dynamic(const struct elf *elf, off_t table, int n,
			ElfW(Dyn) * entry)
{
	return n < WALK_LIMIT &&
	       elf_read(elf, entry, table + n * sizeof(*entry)) &&
	       entry->d_tag != DT_NULL;
}

static void elf_read_dynamic(struct elf *elf, off_t table)
{
	ElfW(Dyn) entry;

	elf->dynamic = table;
	for (int n = 0; elf_dynamic(elf, table, n, &entry); n++) {
		if (entry.d_tag == DT_SYMTAB)
			elf->symbols = elf_offset(elf, entry.d_un.d_ptr);
		else if (entry.d_tag == DT_STRTAB)
			elf->strings = elf_offset(elf, entry.d_un.d_ptr);
		else if (entry.d_tag == DT_GNU_HASH)
			elf->gnu_hash = elf_offset(elf, entry.d_un.d_ptr);
		else if (entry.d_tag == DT_HASH)
			elf->sysv_hash = elf_offset(elf, entry.d_un.d_ptr);
	}
	for (int n = 0; elf_dynamic(elf, table, n, &entry); n++) {
		if (entry.d_tag == DT_SONAME)
			elf->has_soname = true;
		if (entry.d_tag != DT_NEEDED)
			continue;
		if (elf_string_is(elf, entry.d_un.d_val, "libc.so.6"))
			elf->libc = LIBC_GNU;
		else if (elf_string_starts(elf, entry.d_un.d_val, "libc.", 5))
			elf->libc = LIBC_OTHER;
	}
}

bool elf_needed(const struct elf *elf, int n, char name[PATH_MAX])
{
	ElfW(Dyn) entry;
	ssize_t size;

	if (!elf->strings)
		return false;
	for (int i = 0; elf_dynamic(elf, elf->dynamic, i, &entry); i++) {
		if (entry.d_tag != DT_NEEDED || n--)
			continue;
		size = pread(elf->fd, name, PATH_MAX,
			     elf->strings + entry.d_un.d_val);
		return size > 0 && memchr(name, 0, size);
	}
	return false;
}

bool elf_open(struct elf *elf, const char *path)
{
	ElfW(Phdr) segment;

	*elf = (struct elf){ .fd = open(path, O_RDONLY | O_NONBLOCK) };
	if (!elf_read(elf, &elf->header, 0) ||
	    memcmp(elf->header.e_ident, ELFMAG, SELFMAG))
		return false;
	if (elf->header.e_phentsize != sizeof(segment))
		return true;
	for (int n = 0; elf_segment(elf, n, &segment); n++) {
		if (segment.p_type == PT_INTERP)
			elf->has_interpreter = true;
		else if (segment.p_type == PT_DYNAMIC)
			elf_read_dynamic(elf, segment.p_offset);
	}
	return true;
}

static bool elf_symbol_is_malloc(const struct elf *elf, uint32_t n)
{
	ElfW(Sym) symbol;

	return elf_read(elf, &symbol, elf->symbols + n * sizeof(symbol)) &&
	       symbol.st_shndx != SHN_UNDEF &&
	       elf_string_is(elf, symbol.st_name, "malloc");
}

/* Word @n of a hash table. 0 ends a search, so it also stands for an error. */
static uint32_t elf_word(const struct elf *elf, off_t table, uint64_t n)
{
	uint32_t word;

	return elf_read(elf, &word, table + n * sizeof(word)) ? word : 0;
}

/* The table is { buckets, first symbol, filter size, shift }, then arrays. */
static bool gnu_hash_has_malloc(const struct elf *elf)
{
	uint32_t buckets = elf_word(elf, elf->gnu_hash, 0);
	uint32_t first = elf_word(elf, elf->gnu_hash, 1);
	off_t table = elf->gnu_hash + 4 * sizeof(uint32_t) +
		      elf_word(elf, elf->gnu_hash, 2) * sizeof(ElfW(Addr));
	uint32_t hash = 5381, n;

	for (const char *c = "malloc"; *c; c++)
		hash = hash * 33 + *c;
	n = buckets ? elf_word(elf, table, hash % buckets) : 0;
	for (int step = 0; n && step < WALK_LIMIT; step++, n++) {
		if (elf_symbol_is_malloc(elf, n))
			return true;
		if (elf_word(elf, table, buckets + n - first) & 1)
			break;
	}
	return false;
}

/* The table is { buckets, symbols }, then the buckets, then the chains. */
static bool sysv_hash_has_malloc(const struct elf *elf)
{
	uint32_t buckets = elf_word(elf, elf->sysv_hash, 0);
	uint32_t hash = 0, n;

	/* The name is too short to reach the bits that the hash folds. */
	for (const char *c = "malloc"; *c; c++)
		hash = hash * 16 + *c;
	n = buckets ? elf_word(elf, elf->sysv_hash, 2 + hash % buckets) : 0;
	for (int step = 0; n && step < WALK_LIMIT; step++) {
		if (elf_symbol_is_malloc(elf, n))
			return true;
		n = elf_word(elf, elf->sysv_hash, 2 + buckets + n);
	}
	return false;
}

bool elf_defines_malloc(const struct elf *elf)
{
	if (elf->gnu_hash)
		return gnu_hash_has_malloc(elf);
	return elf->sysv_hash && sysv_hash_has_malloc(elf);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads a program's file to tell whether preloading can reach its malloc.
 * Everything is read with pread(), so a damaged file can only look unhelpful.
 */
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "preload.h"
#include "program.h"
#include "text.h"

/* The kernel's limits on "#!" lines: their length, and their nesting. */
#define SCRIPT_LINE 256
#define SCRIPT_DEPTH 4

/* More entries than any real dynamic section or hash chain has. */
#define WALK_LIMIT 4096

struct elf {
	ElfW(Ehdr) header;
	int fd;
	bool has_interpreter, has_soname;
	/* File offsets of the dynamic tables, or 0. */
	off_t symbols, strings, gnu_hash, sysv_hash;
	enum {
		LIBC_UNKNOWN,
		LIBC_GNU,
		LIBC_OTHER
	} libc;
};

#define elf_read(elf, object, offset)                           \
	(pread((elf)->fd, object, sizeof(*(object)), offset) == \
	 sizeof(*(object)))

static bool elf_segment(const struct elf *elf, int n, ElfW(Phdr) * segment)
{
	return n < elf->header.e_phnum &&
	       elf_read(elf, segment,
			elf->header.e_phoff + n * sizeof(*segment));
}

static off_t elf_offset(const struct elf *elf, ElfW(Addr) address)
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

/* Returns whether @path is an ELF file. Close elf->fd either way. */
static bool elf_open(struct elf *elf, const char *path)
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

static bool elf_defines_malloc(const struct elf *elf)
{
	if (elf->gnu_hash)
		return gnu_hash_has_malloc(elf);
	return elf->sysv_hash && sysv_hash_has_malloc(elf);
}

bool defines_malloc(const char *path)
{
	struct elf elf;
	bool found = elf_open(&elf, path) && elf_defines_malloc(&elf);

	close(elf.fd);
	return found;
}

static const char *elf_obstacle(const struct elf *elf, const char *library,
				bool *harmful)
{
	struct stat st;
	struct elf lib;
	bool known = elf_open(&lib, library);

	close(lib.fd);
	if (known && (elf->header.e_machine != lib.header.e_machine ||
		      elf->header.e_phentsize != lib.header.e_phentsize))
		return "is built for another architecture";
	/* The loader itself has no interpreter either, but it has a soname. */
	if (!elf->has_interpreter)
		return elf->has_soname ? NULL : "is statically linked";
	if (elf->libc && lib.libc && elf->libc != lib.libc) {
		*harmful = true;
		return "is built for another C library";
	}
	if (!fstat(elf->fd, &st) &&
	    ((st.st_mode & S_ISUID && st.st_uid != getuid()) ||
	     (st.st_mode & S_ISGID && st.st_gid != getgid())))
		return "is set-user-ID or set-group-ID";
	if (elf_defines_malloc(elf))
		return "has its own malloc";
	return NULL;
}

static bool is_executable(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && !access(path, X_OK);
}

static char *find_command(const char *name)
{
	const char *dir = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(name, '/'))
		return is_executable(name) ? text_format("%s", name) : NULL;
	for (;; dir++) {
		int len = strcspn(dir, ":");
		char *path =
			text_format("%.*s%s%s", len, dir, len ? "/" : "", name);

		if (is_executable(path))
			return path;
		free(path);
		dir += len;
		if (!*dir)
			return NULL;
	}
}

static char *script_interpreter(int fd)
{
	char line[SCRIPT_LINE + 1] = "", *name;

	if (pread(fd, line, SCRIPT_LINE, 0) < 2 || memcmp(line, "#!", 2))
		return NULL;
	name = strtok(line + 2, " \t\n");
	return name ? text_format("%s", name) : NULL;
}

/*
 * The rustc in PATH is often rustup under another name, and only rustup knows
 * which compiler that will start. Returns that compiler, or else NULL.
 */
static char *behind_rustup(const char *path, const char *first_argument)
{
	const char *name = basename(path);
	char *rustup = text_format("%.*srustup", (int)(name - path), path);
	/* Only ask: any download is for the command itself to start. */
	char *argv[8] = { "env", "RUSTUP_AUTO_INSTALL=0", rustup, "which",
			  "rustc" };
	char *found = NULL;
	posix_spawn_file_actions_t files;
	char answer[PATH_MAX] = "";
	int out = -1, status = -1;
	pid_t pid;

	if (first_argument && *first_argument == '+') {
		argv[5] = "--toolchain";
		argv[6] = (char *)first_argument + 1;
	}
	if (!strcmp(name, "rustc") && same_file(path, rustup))
		out = memfd_create("rustup", MFD_CLOEXEC);
	if (out >= 0) {
		posix_spawn_file_actions_init(&files);
		posix_spawn_file_actions_adddup2(&files, out, 1);
		posix_spawn_file_actions_addopen(&files, 2, "/dev/null",
						 O_WRONLY, 0);
		if (!posix_spawnp(&pid, argv[0], &files, NULL, argv, environ))
			waitpid(pid, &status, 0);
		posix_spawn_file_actions_destroy(&files);
		if (!status && pread(out, answer, sizeof(answer) - 1, 0) > 0)
			found = text_format("%.*s", (int)strcspn(answer, "\n"),
					    answer);
		close(out);
	}
	free(rustup);
	return found;
}

struct obstacle preload_obstacle(char **command, const char *library)
{
	char *path = find_command(command[0]);
	struct obstacle found = {};

	for (int depth = 0; path && depth <= SCRIPT_DEPTH; depth++) {
		char *next = behind_rustup(path, command[1]);
		const char *why = NULL;
		struct elf elf;

		if (elf_open(&elf, path) && !next)
			why = elf_obstacle(&elf, library, &found.harmful);
		else if (!next)
			next = script_interpreter(elf.fd);
		close(elf.fd);
		if (why)
			found.why = text_format("%s %s", path, why);
		free(path);
		path = next;
	}
	free(path);
	return found;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar check: whose malloc does a program have? It is read, and never run. */
#include <endian.h>
#include <errno.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "../../lib/format/note.h"
#include "../common/commands.h"
#include "../common/program.h"
#include "../common/text.h"
#include "libraries.h"

static const char usage[] =
	"Usage: ashlar check [OPTION]... [--] PROGRAM\n"
	"Tells whether PROGRAM, a file or a command in PATH, is linked with Ashlar's\n"
	"malloc. It may be static or stripped. LD_PRELOAD does not count.\n"
	"\n"
	"  -q, --quiet  print nothing\n"
	"  -h, --help   show this text\n"
	"\n"
	"The exit status is 0 if it is, 1 if it is not, and 2 if that cannot be told.\n";

#define NATIVE_BYTE_ORDER (htole16(1) == 1 ? ELFDATA2LSB : ELFDATA2MSB)

struct verdict {
	enum {
		YES,
		NO,
		UNKNOWN
	} answer;
	const char *why;
};

#define verdict(answer, ...) \
	((struct verdict){ answer, text_format(__VA_ARGS__) })

/*
 * This tries every word instead of stepping from note to note, because mold puts
 * notes of different alignments into one segment.
 */
static bool segment_has_note(const struct elf *elf, const ElfW(Phdr) * segment,
			     enum note_type type)
{
	struct note note;

	for (size_t at = 0; at + sizeof(note) <= segment->p_filesz &&
			    elf_read(elf, &note, segment->p_offset + at);
	     at += sizeof(Elf64_Word))
		if ((uint8_t)note.header.n_type == (uint8_t)type &&
		    note.header.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(note.owner, NOTE_OWNER, sizeof(NOTE_OWNER)))
			return true;
	return false;
}

static bool has_note(const struct elf *elf, enum note_type type)
{
	ElfW(Phdr) s;

	for (int n = 0; elf_segment(elf, n, &s); n++)
		if (s.p_type == PT_NOTE && segment_has_note(elf, &s, type))
			return true;
	return false;
}

/* Whether the file holds all that its segments claim, and some code. */
static bool is_whole(const struct elf *elf)
{
	size_t size = lseek(elf->fd, 0, SEEK_END);
	bool has_code = false;
	Elf64_Phdr s;

	if (elf->header.e_phentsize != sizeof(s))
		return false;
	for (int n = 0; n < elf->header.e_phnum; n++) {
		if (!elf_segment(elf, n, &s) || s.p_filesz > size ||
		    (s.p_filesz && s.p_offset > size - s.p_filesz))
			return false;
		has_code |= s.p_type == PT_LOAD && s.p_flags & PF_X &&
			    s.p_filesz && s.p_filesz == s.p_memsz;
	}
	return has_code;
}

/* @elf is the file that provides the program's malloc, if it has one at all. */
static struct verdict judge_provider(const struct elf *elf, const char *name)
{
	if (has_note(elf, NOTE_MALLOC))
		return verdict(YES, "it is linked into %s", name);
	if (has_note(elf, NOTE_CORE))
		return verdict(NO, "%s has only the ashlar_* functions", name);
	return verdict(NO, "its malloc is another, linked into %s", name);
}

static bool is_ashlar_malloc(const char *library)
{
	return !fnmatch("libashlar-malloc.so*", basename(library), 0);
}

static struct verdict judge_libc(const struct elf *elf, const char *libc)
{
	char name[PATH_MAX];

	for (int n = 0; elf_needed(elf, n, name); n++)
		if (is_ashlar_malloc(name))
			return verdict(NO, "%s comes before %s", libc, name);
	if (has_note(elf, NOTE_MALLOC))
		return verdict(
			NO,
			"that is linked in but not exported, so libraries use %s's",
			libc);
	return verdict(NO, "its malloc comes from %s", libc);
}

/* The loader takes the first malloc, and goes through direct needs first. */
static struct verdict judge_libraries(const struct elf *elf, const char *path)
{
	char name[PATH_MAX];

	for (int n = 0; elf_needed(elf, n, name); n++) {
		struct elf library;
		char *file;

		if (is_ashlar_malloc(name))
			return verdict(YES, "it comes from %s", name);
		if (!fnmatch("libc.*", basename(name), 0))
			return judge_libc(elf, name);
		file = find_library(elf, path, name);
		if (!file || !elf_open(&library, file) || !is_whole(&library))
			return verdict(UNKNOWN,
				       "its library %s is missing or damaged",
				       name);
		if (elf_defines_malloc(&library))
			return judge_provider(&library, file);
		close(library.fd);
		free(file);
	}
	return verdict(UNKNOWN, "it names no C library");
}

static struct verdict judge(const char *path)
{
	char name[PATH_MAX];
	struct stat st;
	struct elf elf;

	if (stat(path, &st) || access(path, R_OK))
		return verdict(UNKNOWN, "%s", strerror(errno));
	if (!S_ISREG(st.st_mode))
		return verdict(UNKNOWN, "it is not a regular file");
	if (!elf_open(&elf, path))
		return verdict(
			UNKNOWN, "%s",
			memcmp(elf.header.e_ident, "#!", 2) ?
				"it is not an ELF program" :
				"it is a script; check the program that it starts");
	if (elf.header.e_ident[EI_CLASS] == ELFCLASS32)
		return verdict(NO, "it is a 32-bit program");
	if (elf.header.e_ident[EI_DATA] != NATIVE_BYTE_ORDER)
		return verdict(UNKNOWN, "it has another byte order");
	if (elf.header.e_type != ET_EXEC && elf.header.e_type != ET_DYN)
		return verdict(UNKNOWN, "it is not a linked program");
	if (!is_whole(&elf))
		return verdict(UNKNOWN, "it is damaged, or holds no code");
	if (elf_defines_malloc(&elf) ||
	    (!elf.has_interpreter && !elf_needed(&elf, 0, name)))
		return judge_provider(&elf, "the program");
	return judge_libraries(&elf, path);
}

int check_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "quiet", no_argument, NULL, 'q' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	static const char *const answers[] = {
		[YES] = "has Ashlar's malloc",
		[NO] = "does not have Ashlar's malloc",
		[UNKNOWN] = "cannot be checked",
	};
	struct verdict verdict;
	bool quiet = false;
	const char *path;
	int option;

	while ((option = getopt_long(argc, argv, "qh", options, NULL)) != -1) {
		if (option == 'h') {
			fputs(usage, stdout);
			return 0;
		}
		if (option != 'q')
			die("try \"ashlar check --help\"");
		quiet = true;
	}
	if (argc - optind != 1)
		die("name one program; try \"ashlar check --help\"");
	path = argv[optind];
	if (access(path, F_OK))
		path = find_command(path, getenv("PATH")) ?: path;

	verdict = judge(path);
	if (!quiet) {
		text_terminal(stdout, text_format("%s %s: %s", path,
						  answers[verdict.answer],
						  verdict.why));
		putchar('\n');
	}
	return verdict.answer;
}

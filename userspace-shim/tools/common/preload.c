// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Finding Ashlar's libraries, and naming a library in LD_PRELOAD. */
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload.h"
#include "text.h"

/* The loader splits LD_PRELOAD at these, expands "$LIB" and has no quoting. */
#define SEPARATORS " :\t\n\v\f\r"
#define UNQUOTABLE SEPARATORS "$"

/*
 * Our libraries are named through a folder that each program's loader chooses.
 * glibc's puts the kind of processor for this word, so a 32-bit program gets an
 * empty library instead of an error. musl's takes the word as it stands, finds no
 * such file, and silently goes on without.
 */
#define PLATFORM_WORD "${PLATFORM}"
#define PLATFORMS_DIR "ashlar-preload"

bool same_file(const char *a, const char *b)
{
	struct stat x, y;

	return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev &&
	       x.st_ino == y.st_ino;
}

static char *own_library(const char *name, bool required)
{
	char *self = realpath("/proc/self/exe", NULL);
	char *dir, *built, *installed, *path;

	if (!self)
		die("cannot find %s: /proc/self/exe: %m", name);
	dir = dirname(self);
	built = text_format("%s/%s", dir, name);
	installed = text_format("%s/%s/%s.%d", dir, ASHLAR_RELATIVE_LIBDIR,
				name, ASHLAR_SOVERSION);
	path = realpath(built, NULL) ?: realpath(installed, NULL);
	if (!path && required)
		die("found neither %s nor %s", built, installed);
	free(installed);
	free(built);
	free(self);
	return path;
}

char *malloc_library(void)
{
	return own_library("libashlar-malloc.so", true);
}

/* Whoever can write here chooses the code that we run, so only we may. */
static char *private_directory(void)
{
	const char *base = getenv("TMPDIR");
	struct stat st;
	char *dir;

	if (!base || *base != '/' || strpbrk(base, UNQUOTABLE))
		base = "/tmp";
	dir = text_format("%s/ashlar-%u", base, geteuid());
	if ((mkdir(dir, 0755) && errno != EEXIST) || lstat(dir, &st))
		die("cannot create %s: %m", dir);
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || st.st_mode & 022)
		die("%s must be a directory that only you can write to", dir);
	return dir;
}

/*
 * A symbolic link to @path with a plain name. Unlike /proc/self/fd/N or
 * LD_LIBRARY_PATH, it still works in a child that closes its files or sets a
 * search path of its own.
 */
static char *plain_alias(const char *path)
{
	unsigned long long hash = 0xcbf29ce484222325; /* FNV-1a */
	const char *name = strrchr(path, '/') + 1;
	char *dir = private_directory();
	char *alias;

	for (const char *c = path; *c; c++)
		hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
	/* libc/sanitizers.c knows our libraries by how their names start. */
	alias = text_format("%s/%.*s-%016llx.so", dir,
			    (int)strcspn(name, UNQUOTABLE "."), name, hash);
	free(dir);
	if (symlink(path, alias) && errno != EEXIST)
		die("cannot create %s: %m", alias);
	if (!same_file(path, alias))
		die("%s does not lead to %s; remove it", alias, path);
	return alias;
}

static char *plain_path(const char *path)
{
	return strpbrk(path, UNQUOTABLE) ? plain_alias(path) :
					   text_format("%s", path);
}

/* Whether @entry leads to @library in a program like this one. */
static bool leads_to(const char *entry, const char *library)
{
	const char *platform = (const char *)getauxval(AT_PLATFORM);
	const char *word = strstr(entry, PLATFORM_WORD);
	char *path;
	bool same;

	if (!word || !platform)
		return same_file(entry, library);
	path = text_format("%.*s%s%s", (int)(word - entry), entry, platform,
			   word + strlen(PLATFORM_WORD));
	same = same_file(path, library);
	free(path);
	return same;
}

/* A library that has no folders for platforms is named as it is. */
static char *entry_for(const char *library)
{
	const char *slash = strrchr(library, '/');
	const char *name = slash ? slash + 1 : library;
	char *dir = text_format("%.*s" PLATFORMS_DIR, (int)(name - library),
				library);
	char *rest = text_format("/" PLATFORM_WORD "/%.*s.so",
				 (int)strcspn(name, "."), name);
	char *entry = text_format("%s%s", dir, rest);
	bool has_folders = leads_to(entry, library);
	char *start = plain_path(has_folders ? dir : library);

	free(entry);
	entry = text_format("%s%s", start, has_folders ? rest : "");
	free(start);
	free(rest);
	free(dir);
	return entry;
}

static void append(char **list, const char *entry)
{
	char *shorter = *list;

	*list = text_format("%s:%s", shorter, entry);
	free(shorter);
}

/* @first, what else @list holds, then @last if there is one. */
static char *surround(const char *first, const char *list, const char *last)
{
	char *copy = text_format("%s", list ?: "");
	char *value = entry_for(first), *rest = copy, *entry;

	while ((entry = strsep(&rest, " :")))
		if (*entry && !leads_to(entry, first) &&
		    !(last && leads_to(entry, last)))
			append(&value, entry);
	free(copy);
	if (last) {
		entry = entry_for(last);
		append(&value, entry);
		free(entry);
	}
	return value;
}

char *preload_prepend(const char *library, const char *list)
{
	return surround(library, list, NULL);
}

char *preload_with_gcc(const char *library, const char *list)
{
	char *gcc = own_library("libashlar-gcc.so", false);
	char *value = surround(library, list, gcc);

	free(gcc);
	return value;
}

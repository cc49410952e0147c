// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Telling from a command which step of a build it is: by its source, or its output. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "job.h"
#include "text.h"

static bool is_among(const char *word, const char *const *list)
{
	while (*list && strcmp(word, *list))
		list++;
	return *list;
}

static bool is_source(const char *word)
{
	static const char *const suffixes[] = {
		"c",   "C",    "cc", "cpp",   "cxx", "c++", "cppm", "cu",
		"i",   "ii",   "m",  "mm",    "s",   "S",   "rs",   "go",
		"zig", "ll",   "bc", "f",     "F",   "f90", "F90",  "adb",
		"hs",  "java", "td", "swift", NULL,
	};
	const char *dot = strrchr(word, '.');

	return *word != '-' && dot && is_among(dot + 1, suffixes);
}

/* The value of these options may look like a source file, and is none. */
static bool takes_other_file(const char *option)
{
	static const char *const options[] = {
		"-MF",
		"-MT",
		"-MQ",
		"-include",
		"-dumpbase",
		"-dumpbase-ext",
		"-auxbase",
		"-main-file-name",
		"-dependency-file",
		"-I",
		"-L",
		NULL,
	};

	return is_among(option, options);
}

#define RANDOM_NAME \
	"cc[[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]][[:alnum:]]"
#define RANDOM_END "-[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

/* The patterns are those of gcc's driver and of clang's. */
static bool is_temporary(const char *word)
{
	const char *name = basename(word);

	if (*word != '/')
		return false;
	return !fnmatch(RANDOM_NAME, name, 0) ||
	       !fnmatch(RANDOM_NAME ".*[so]", name, 0) ||
	       !fnmatch("*" RANDOM_END ".[so]", name, 0);
}

struct job_words job_words(char *const *command)
{
	bool shell = !fnmatch("*sh", job_program(command), 0);
	struct job_words words = {};

	for (char *const *word = command + 1; *command && *word; word++) {
		/* The script of "sh -c" is one word, which may end like a source. */
		if (takes_other_file(word[-1]) ||
		    (shell && !fnmatch("-*c", word[-1], 0)))
			continue;
		if (is_temporary(*word))
			words.has_temporary = true;
		else if (!strcmp(word[-1], "-o") && strcmp(*word, "-") &&
			 strcmp(*word, "/dev/null"))
			words.output = *word;
		else if (**word == '@' && is_temporary(*word + 1))
			words.has_temporary = true;
		else if (**word == '@' && (*word)[1])
			words.response_file = *word + 1;
		else if (!words.source && is_source(*word))
			words.source = *word;
	}
	return words;
}

/* Drops "." and resolves ".." in an absolute @path, without asking the disk. */
static void normalize(char *path)
{
	char *to = path;

	for (const char *from = path; *(from += strspn(from, "/"));) {
		size_t length = strcspn(from, "/");

		if (length == 2 && !memcmp(from, "..", 2)) {
			while (to > path && *--to != '/')
				;
		} else if (length != 1 || *from != '.') {
			*to++ = '/';
			to = (char *)memmove(to, from, length) + length;
		}
		from += length;
	}
	*to = '\0';
}

char *job_name(const char *word, const char *directory, const char *top)
{
	size_t common = 0, ups = 0;
	char *path, *name, *end;

	if (*word != '/' && *directory != '/')
		return text_format("%s", word);
	path = text_format("%s/%s", *word == '/' ? "" : directory, word);
	normalize(path);
	for (size_t i = 0; path[i] && (!i || path[i - 1] == top[i - 1]); i++)
		if (path[i] == '/' && (top[i] == '/' || !top[i]))
			common = i;
	if (!common)
		return path;
	for (const char *at = top + common; *at; at++)
		ups += *at == '/';
	name = resize_array(NULL, 3 * ups + strlen(path), 1);
	for (end = name; ups--;)
		end = stpcpy(end, "../");
	stpcpy(end, path + common + 1);
	free(path);
	return name;
}

const char *job_program(char *const *command)
{
	return basename(*command ?: "");
}

char **job_split(char *text, size_t size)
{
	size_t count = 0;
	char **words;

	for (size_t i = 0; i < size; i++)
		count += !text[i];
	words = zeroed_array(count + 1, sizeof(*words));
	for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
		words[i] = text;
	return words;
}

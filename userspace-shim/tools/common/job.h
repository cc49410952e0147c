/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Telling from a command which step of a build it is. */
#ifndef ASHLAR_TOOLS_COMMON_JOB_H
#define ASHLAR_TOOLS_COMMON_JOB_H

#include <stdbool.h>
#include <stddef.h>

/* Words of the command, or NULL. A driver's temporary files do not count. */
struct job_words {
	const char *source, *output;
	const char *response_file; /* without its "@" */
	bool has_temporary;
};

struct job_words job_words(char *const *command);

/* The word that says the most, or NULL. */
static inline const char *job_word(const struct job_words *words)
{
	return words->source ?: words->output ?: words->response_file;
}

/*
 * A new string: @word, which is a path in @directory, as seen from @top. Names
 * then agree between checkouts. A path with only "/" in common stays absolute.
 */
char *job_name(const char *word, const char *directory, const char *top);

/* The last part of a command's first word. */
const char *job_program(char *const *command);

/* A new array of the words in @size bytes of @text, each with its NUL; and NULL. */
char **job_split(char *text, size_t size);

#endif /* ASHLAR_TOOLS_COMMON_JOB_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A function's name without its parameters and template arguments. */
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* The end of the brackets that open at @text, or NULL. */
static const char *after_brackets(const char *text)
{
	size_t depth = 0;

	for (; *text; text++) {
		depth += *text == '(' || *text == '<';
		if ((*text == ')' || *text == '>') && !--depth)
			return text + 1;
	}
	return NULL;
}

static size_t length_of_operator(const char *text)
{
	size_t word = strlen("operator");

	if (strncmp(text, "operator", word))
		return 0;
	return word + (strncmp(text + word, "()", 2) ?
			       strspn(text + word, "<=>-") :
			       2);
}

/* Brackets that start a word stay: "(anonymous namespace)", or Rust's "<T as U>". */
char *short_name(const char *function)
{
	char *name = resize_array(NULL, strlen(function) + 1, 1), *to = name;
	const char *from = function, *end;

	while (*from) {
		bool in_word = to > name && !strchr(": ", to[-1]);
		size_t kept = length_of_operator(from) ?: 1;

		if (in_word && (*from == '(' || *from == '<')) {
			end = after_brackets(from);
			if (end) {
				if (*from == '(' && !strncmp(end, " const", 6))
					end += 6;
				from = end;
				continue;
			}
			kept = strlen(from);
		}
		to = mempcpy(to, from, kept);
		from += kept;
	}
	*to = '\0';
	return name;
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef INDEX_PARSE_H
#define INDEX_PARSE_H

#include <ashlar/ashlar.h>
#include <err.h>

struct token {
	const char *text; /* interned */
	unsigned int line;
	bool spaced;
};

struct parser {
	struct ashlar_strtab *names;
	struct ashlar_arena *scratch;
	/* Gets a macro or a declaration, whose tokens last only for the call. */
	void (*declare)(const char *name, const struct token *tokens,
			size_t count);
};

/* Finds what a header declares. It expands no macros, and so has to guess. */
void parse(const struct parser *parser, const char *text);

static inline void *need(const void *p)
{
	if (!p)
		err(2, "allocating");
	return (void *)p;
}

#endif /* INDEX_PARSE_H */

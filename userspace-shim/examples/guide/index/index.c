// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Indexes C headers into a saved arena, and answers questions from that. */
#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "parse.h"

/* To be changed with the structures that are saved: these two, and tokens. */
#define LAYOUT 1

struct declaration {
	const char *header;
	const struct token *tokens;
	size_t count;
};

/* A name's word points to this, if it is declared. */
struct symbol {
	struct declaration *list;
	size_t count, capacity;
};

static struct ashlar_arena *arena;
static struct ashlar_strtab *names;
static const char *header;

static void declare(const char *name, const struct token *tokens, size_t count)
{
	void **word = ashlar_interned_data(name);
	struct symbol *symbol;

	/* Only pointers into the arena are good after loading. */
	assert(ashlar_arena_owns(arena, header));
	if (!*word)
		*word = need(ASHLAR_NEW(arena, struct symbol));
	symbol = *word;
	if (symbol->count == symbol->capacity) {
		symbol->capacity = 2 * symbol->count + 1;
		symbol->list = need(ashlar_arena_realloc(
			arena, symbol->list,
			symbol->count * sizeof(*symbol->list),
			symbol->capacity * sizeof(*symbol->list), 0));
	}
	tokens = need(
		ashlar_arena_memdup(arena, tokens, count * sizeof(*tokens)));
	symbol->list[symbol->count++] =
		(struct declaration){ header, tokens, count };
}

static void close_file(void *file)
{
	fclose(file);
}

/* The text and the open file both last until @scratch is reset. */
static const char *read_text(struct ashlar_arena *scratch, const char *path)
{
	FILE *file = fopen(path, "r");
	struct stat about;
	char *text;

	if (!file || fstat(fileno(file), &about) ||
	    ashlar_arena_add_cleanup(scratch, close_file, file))
		err(2, "%s", path);
	text = need(ASHLAR_NEW_ARRAY(scratch, char, about.st_size + 1));
	if (!fread(text, 1, about.st_size, file) && ferror(file))
		err(2, "%s", path);
	return text;
}

static int add(const char *path, char **headers)
{
	struct parser parser = {
		.names = names,
		.scratch = need(ashlar_arena_create("scratch", 0, ASHLAR_GFP)),
		.declare = declare,
	};

	for (; *headers; headers++) {
		header = need(ashlar_arena_strdup(arena, *headers));
		parse(&parser, read_text(parser.scratch, header));
		ashlar_arena_reset(parser.scratch);
	}
	ashlar_arena_destroy(parser.scratch);
	errno = -ashlar_arena_save(arena, path, LAYOUT, names);
	if (errno)
		err(2, "%s", path);
	return 0;
}

static int find(const char *text)
{
	const char *name = ashlar_strtab_find(names, text, strlen(text));
	struct symbol *symbol = name ? *ashlar_interned_data(name) : NULL;

	for (size_t i = 0; symbol && i < symbol->count; i++) {
		const struct declaration *d = &symbol->list[i];

		printf("%s:%u:", d->header, d->tokens->line);
		for (size_t j = 0; j < d->count; j++)
			printf("%s%s", !j || d->tokens[j].spaced ? " " : "",
			       d->tokens[j].text);
		putchar('\n');
	}
	return !symbol;
}

static int list(void)
{
	const char *name;

	for (uint32_t id = 0; (name = ashlar_strtab_name(names, id)); id++)
		if (*ashlar_interned_data(name))
			puts(name);
	return 0;
}

static void load(const char *path, bool may_create)
{
	void *root;

	arena = ashlar_arena_load(path, LAYOUT, 0, &root);
	if (arena) {
		names = root;
	} else if (errno == ENOENT && may_create) {
		arena = need(ashlar_arena_create("index", ASHLAR_ARENA_SAVABLE,
						 ASHLAR_GFP));
		names = need(ashlar_strtab_create(arena));
	} else if (errno == ESTALE || errno == EBADMSG || errno == EADDRINUSE) {
		err(2, "%s must be removed and built again", path);
	} else if (errno == ENOEXEC) {
		errx(2, "%s is not an index", path);
	} else {
		err(2, "%s", path);
	}
}

int main(int argc, char **argv)
{
	if (argc > 3 && !strcmp(argv[2], "add")) {
		load(argv[1], true);
		return add(argv[1], argv + 3);
	}
	if (argc == 4 && !strcmp(argv[2], "find")) {
		load(argv[1], false);
		return find(argv[3]);
	}
	if (argc == 3 && !strcmp(argv[2], "list")) {
		load(argv[1], false);
		return list();
	}
	errx(2, "usage: index FILE add HEADER... | FILE find NAME | FILE list");
}

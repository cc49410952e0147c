// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Just enough of C to find macros, tags, typedefs, functions and variables. */
#include <ctype.h>
#include <string.h>

#include "parse.h"

struct state {
	const struct parser *parser;
	const char *at;
	unsigned int line;
	/* The declaration so far, and after it any directive within it. */
	struct token *tokens;
	size_t count, capacity;
};

static bool is(const struct token *token, const char *text)
{
	return !strcmp(token->text, text);
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool is_tag_keyword(const struct token *token)
{
	return is(token, "struct") || is(token, "union") || is(token, "enum");
}

/* The length of the space, comment or escaped newline at @at. */
static size_t gap(const char *at)
{
	const char *end;

	if (!strncmp(at, "//", 2))
		return strcspn(at, "\n");
	if (!strncmp(at, "/*", 2)) {
		end = strstr(at + 2, "*/");
		return end ? (size_t)(end + 2 - at) : strlen(at);
	}
	if (at[0] == '\\' && at[1 + (at[1] == '\r')] == '\n')
		return 2 + (at[1] == '\r');
	return !!isspace((unsigned char)*at);
}

static size_t token_length(const char *at)
{
	size_t len = 1;

	if (*at == '"' || *at == '\'') {
		while (at[len] && at[len] != '\n' && at[len] != *at)
			len += 1 + (at[len] == '\\' && at[len + 1] > '\r');
		return len + (at[len] == *at);
	}
	while (in_word(*at) && in_word(at[len]))
		len++;
	return len;
}

/* Appends a token. Returns NULL at the end of the text, or of a @directive. */
static struct token *lex(struct state *s, bool directive)
{
	const char *start = s->at;
	size_t len;

	while ((len = gap(s->at)) && !(directive && *s->at == '\n'))
		while (len--)
			s->line += *s->at++ == '\n';
	if (!*s->at || *s->at == '\n')
		return NULL;

	if (s->count == s->capacity) {
		s->capacity = 2 * s->count + 16;
		s->tokens = need(ashlar_arena_realloc(
			s->parser->scratch, s->tokens,
			s->count * sizeof(*s->tokens),
			s->capacity * sizeof(*s->tokens), 0));
	}
	len = token_length(s->at);
	s->tokens[s->count] = (struct token){
		.text = need(ashlar_intern(s->parser->names, s->at, len)),
		.line = s->line,
		.spaced = s->at > start,
	};
	s->at += len;
	return &s->tokens[s->count++];
}

static void directive(struct state *s)
{
	size_t first = s->count - 1;

	while (lex(s, true))
		;
	if (s->count > first + 2 && is(&s->tokens[first + 1], "define"))
		s->parser->declare(s->tokens[first + 2].text, &s->tokens[first],
				   s->count - first);
	s->count = first;
}

/* Tags have a name space of their own: "struct stat" is not "stat". */
static void declare_tag(struct state *s, const struct token *keyword)
{
	const char *tag = need(ashlar_arena_printf(
		s->parser->scratch, "%s %s", keyword[0].text, keyword[1].text));

	s->parser->declare(
		need(ashlar_intern(s->parser->names, tag, strlen(tag))),
		s->tokens, s->count);
}

/* Its name is the last word outside braces before the parameters, or the end. */
static void declaration(struct state *s)
{
	const struct token *t, *end = s->tokens + s->count;
	const char *name = NULL;
	int depth = 0;

	for (t = s->tokens; t + 1 < end; t++) {
		depth += is(t, "{") - is(t, "}");
		if (is_tag_keyword(t) && in_word(*t[1].text)) {
			if (t + 2 < end && is(t + 2, "{"))
				declare_tag(s, t);
			t++;
		} else if (depth || is_tag_keyword(t)) {
			continue;
		} else if (is(t, "__attribute__") || is(t, "[") || is(t, "=") ||
			   is(t, ")") || (is(t, "(") && !is(t + 1, "*"))) {
			break;
		} else if (in_word(*t->text)) {
			name = t->text;
		}
	}
	if (name)
		s->parser->declare(name, s->tokens, s->count);
}

void parse(const struct parser *parser, const char *text)
{
	struct state s = { .parser = parser, .at = text, .line = 1 };
	bool function = false;
	struct token *t;
	int depth = 0;

	while ((t = lex(&s, false))) {
		if (is(t, "#")) {
			directive(&s);
		} else if (is(t, "{") && !depth && s.count > 1 &&
			   *t[-1].text == '"') {
			s.count = 0; /* extern "C" */
		} else if (is(t, "{")) {
			if (!depth++)
				function = s.count > 1 && is(t - 1, ")");
		} else if (is(t, "}") && !depth) {
			s.count = 0;
		} else if (is(t, "}") ? !--depth && function :
					is(t, ";") && !depth) {
			declaration(&s);
			s.count = 0;
		}
	}
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads perf's lines, and tidies names the way that flame graphs have them:
 * the rules are those of Brendan Gregg's stackcollapse-perf.pl.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "perf-script.h"

/* Step over characters of one class, such as "digit", forwards or backwards. */
#define SKIP(class, p, end)                                           \
	do {                                                          \
		while ((p) < (end) && is##class((unsigned char)*(p))) \
			(p)++;                                        \
	} while (0)
#define SKIP_BACK(class, p, start)                                         \
	do {                                                               \
		while ((p) > (start) && is##class((unsigned char)(p)[-1])) \
			(p)--;                                             \
	} while (0)

static bool isslash(int c)
{
	return c == '/';
}

static bool isword(int c)
{
	return isalnum(c) || c == '_';
}

static bool istoken(int c)
{
	return !isspace(c);
}

static const char *end_of(struct text text)
{
	return text.bytes + text.len;
}

static bool starts(struct text text, struct text part)
{
	return text.len >= part.len &&
	       !memcmp(text.bytes, part.bytes, part.len);
}

/* Names are too short for memmem() to repay its preparations. */
static inline const char *find(struct text text, struct text part)
{
	const char *p = text.bytes, *end = end_of(text);

	while ((p = memchr(p, part.bytes[0], end - p)) &&
	       !starts(between(p, end), part))
		p++;
	return p;
}

static bool ends(struct text text, struct text part)
{
	return text.len >= part.len &&
	       !memcmp(end_of(text) - part.len, part.bytes, part.len);
}

static bool equals(struct text text, struct text other)
{
	return text.len == other.len && starts(text, other);
}

/* "TID " or "PID/TID " */
static bool parse_ids(const char *p, const char *end, struct header *header)
{
	const char *start = p;

	SKIP(digit, p, end);
	header->pid = between(start, p);
	SKIP(slash, p, end);
	start = p;
	SKIP(digit, p, end);
	header->tid = between(start, p);
	if (!header->pid.len || p == end || !isspace((unsigned char)*p))
		return false;
	if (!header->tid.len || equals(header->tid, TEXT("0"))) {
		header->tid = header->pid;
		header->pid = TEXT("?");
	}
	return true;
}

/* A line that ends ": EVENT:" or ": PERIOD EVENT:" */
static void parse_event(const char *line, const char *p, struct header *header)
{
	const char *end, *event, *period;

	header->event = TEXT("");
	header->period = 1;
	SKIP_BACK(space, p, line);
	end = p;
	SKIP_BACK(token, p, line);
	event = p;
	SKIP_BACK(space, p, line);
	SKIP_BACK(digit, p, line);
	period = p;
	SKIP_BACK(space, p, line);
	if (end - event < 2 || end[-1] != ':' || p == line || p[-1] != ':')
		return;
	header->event = between(event, end - 1);
	if (isdigit((unsigned char)*period))
		header->period = strtoull(period, NULL, 10) ?: 1;
}

bool parse_header(struct text text, struct header *header)
{
	const char *line = text.bytes, *end = end_of(text), *p = line + 2;

	if (text.len < 2 || isspace((unsigned char)*line))
		return false;
	/* The command may contain spaces: it ends before the first number. */
	while (p < end) {
		SKIP(token, p, end);
		header->command = between(line, p);
		SKIP(space, p, end);
		if (parse_ids(p, end, header)) {
			parse_event(line, end, header);
			return true;
		}
	}
	return false;
}

bool parse_frame(struct text text, struct frame *frame)
{
	const char *line = text.bytes, *symbol = line, *address, *end;
	const char *close = memrchr(line, ')', text.len), *open = close;

	do {
		open = open ? memrchr(line, '(', open - line) : NULL;
		if (!open || open == line)
			return false;
	} while (open[-1] != ' ');
	frame->module = between(open + 1, close);

	end = open - 1;
	SKIP(space, symbol, end);
	address = symbol;
	SKIP(word, symbol, end - 1);
	if (symbol == address)
		return false;
	SKIP(space, symbol, end - 1);

	SKIP_BACK(xdigit, end, symbol);
	if (end < open - 1 && ends(between(symbol, end), TEXT("+0x")))
		frame->symbol = between(symbol, end - 3);
	else
		frame->symbol = between(symbol, open - 1);
	return true;
}

/* Parentheses begin a parameter list, except in Go's "pkg.(*Type).Method". */
static struct text without_parameters(struct text name)
{
	const char *p = find(name, TEXT(".(")), *end = end_of(name);

	if (p && find(between(p + 2, end), TEXT(").")))
		return name;
	for (p = name.bytes; (p = memchr(p, '(', end - p)); p++) {
		if (!starts(between(p, end), TEXT("(anonymous namespace)")))
			return between(name.bytes, p);
	}
	return name;
}

/* Semicolons part the frames, and quotes would upset the graph's scripts. */
static char *copy_tidily(char *out, struct text name)
{
	for (size_t i = 0; i < name.len; i++) {
		if (name.bytes[i] != '"' && name.bytes[i] != '\'')
			*out++ = name.bytes[i] == ';' ? ':' : name.bytes[i];
	}
	return out;
}

/* A function without a symbol goes by its module's file name, in brackets. */
static char *write_name(char *out, struct text name, struct text module)
{
	const char *slash;

	if (!equals(name, TEXT("[unknown]")) || equals(module, name))
		return copy_tidily(out, without_parameters(name));

	slash = memrchr(module.bytes, '/', module.len);
	module = between(slash ? slash + 1 : module.bytes, end_of(module));
	name = without_parameters(module);
	*out++ = '[';
	out = copy_tidily(out, name);
	if (name.len == module.len)
		*out++ = ']';
	return out;
}

static bool is_kernel(struct text module)
{
	return (starts(module, TEXT("[")) || ends(module, TEXT("vmlinux"))) &&
	       !find(module, TEXT("unknown"));
}

static bool is_jit(struct text module)
{
	const char *p, *pid, *end = end_of(module);

	while ((p = find(module, TEXT("/tmp/perf-")))) {
		p += strlen("/tmp/perf-");
		pid = p;
		SKIP(digit, p, end);
		module = between(p, end);
		if (p > pid && starts(module, TEXT(".map")))
			return true;
	}
	return false;
}

size_t folded_size(const struct frame *frame)
{
	struct text rest = frame->symbol;
	size_t size = 3 * rest.len + strlen(";_[k]");
	const char *p;

	/* Each "->" becomes ";" and "_[i]", each "[unknown]" the module. */
	while ((p = find(rest, TEXT("[unknown]")))) {
		size += frame->module.len;
		rest = between(p + 1, end_of(rest));
	}
	return size;
}

char *fold_frame(char *out, const struct frame *frame, bool java, bool annotate)
{
	struct text rest = frame->symbol, tag = TEXT("");

	if (starts(rest, TEXT("(")))
		return out;
	if (annotate && is_kernel(frame->module))
		tag = TEXT("_[k]");
	else if (annotate && is_jit(frame->module))
		tag = TEXT("_[j]");

	/* Inlined calls come as "caller->callee". */
	while (ends(rest, TEXT("->")))
		rest.len -= 2;
	while (rest.len) {
		const char *arrow = find(rest, TEXT("->")), *end = end_of(rest);
		char *name = out + 1;

		*out = ';';
		out = write_name(name, between(rest.bytes, arrow ?: end),
				 frame->module);
		/* "Ljava/lang/String" is the signature of that class. */
		if (java && memchr(name, '/', out - name) && *name == 'L')
			memmove(name, name + 1, --out - name);
		if (tag.len && (equals(tag, TEXT("_[k]")) ||
				!find(between(name, out), tag)))
			out = mempcpy(out, tag.bytes, tag.len);
		tag = TEXT("_[i]");
		rest = between(arrow ? arrow + 2 : end, end);
	}
	return out;
}

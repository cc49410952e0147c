// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Reads perf's lines, and tidies names the way that flame graphs have them. The
 * rules are those of Brendan Gregg's stackcollapse-perf.pl, where it is right.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "perf-script.h"

/* The longest name that the kernel keeps for a thread. */
#define COMMAND_MAX 15

/* perf pads a period to this, which no id reaches. */
#define PERIOD_WIDTH 10

/* Follows the name of a module that was rebuilt while it ran. */
#define DELETED TEXT(" (deleted)")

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

static struct text token_from(const char *p, const char *end)
{
	const char *start;

	SKIP(space, p, end);
	start = p;
	SKIP(token, p, end);
	return between(start, p);
}

/* Steps over a process or thread id, which is -1 for one that has gone. */
static const char *skip_id(const char *p, const char *end)
{
	if (starts(between(p, end), TEXT("-1")))
		return p + 2;
	SKIP(digit, p, end);
	return p;
}

/* "TID" or "PID/TID" */
static bool is_ids(struct text token)
{
	const char *end = end_of(token), *p = skip_id(token.bytes, end);

	if (p > token.bytes && p < end - 1 && *p == '/')
		p = skip_id(p + 1, end);
	return token.len && p == end;
}

/* "[001]" */
static bool is_cpu(struct text token)
{
	return token.len >= 5 && starts(token, TEXT("[")) &&
	       ends(token, TEXT("]")) &&
	       is_ids(between(token.bytes + 1, end_of(token) - 1));
}

/* Whether @token, which follows a number, cannot be part of the command. */
static bool ends_ids(struct text line, const char *space, struct text token)
{
	struct text next;

	if (is_cpu(token))
		return true;
	/* The time */
	if (ends(token, TEXT(":")) && isdigit((unsigned char)*token.bytes))
		return true;
	next = token_from(end_of(token), end_of(line));
	/* An event, unless a thread's name has room for it. */
	if (ends(token, TEXT(":")))
		return !next.len || end_of(token) - line.bytes > COMMAND_MAX;
	/* With no time before it, only its width tells a period from an id. */
	return end_of(token) - space > PERIOD_WIDTH && ends(next, TEXT(":")) &&
	       !isdigit((unsigned char)*next.bytes) && is_ids(token) &&
	       !memchr(token.bytes, '/', token.len);
}

/* @fields ends with "EVENT:" or "PERIOD EVENT:", after the time if it has one. */
static void parse_event(struct text fields, struct header *header)
{
	const char *start = fields.bytes, *p = end_of(fields);
	const char *end, *event, *period;

	header->event = TEXT("");
	header->period = 1;
	SKIP_BACK(space, p, start);
	end = p;
	SKIP_BACK(token, p, start);
	event = p;
	SKIP_BACK(space, p, start);
	SKIP_BACK(digit, p, start);
	period = p;
	SKIP_BACK(space, p, start);
	if (end - event < 2 || end[-1] != ':' ||
	    isdigit((unsigned char)*event) || (p > start && p[-1] != ':'))
		return;
	header->event = between(event, end - 1);
	if (isdigit((unsigned char)*period))
		header->period = strtoull(period, NULL, 10) ?: 1;
}

/* A command may hold spaces and numbers, so the last number counts as the ids. */
bool parse_header(struct text line, struct header *header)
{
	const char *end = end_of(line), *last, *slash;
	struct text token = token_from(line.bytes, end), ids = {};

	if (token.bytes != line.bytes)
		return false;
	while (last = end_of(token), (token = token_from(last, end)).len) {
		if (ids.len && ends_ids(line, last, token))
			break;
		if (is_ids(token) && end_of(token) < end) {
			header->command = between(line.bytes, last);
			ids = token;
		}
	}
	/* Prose has numbers too: "Processed 90 events and lost 2 chunks!" */
	if (!ids.len || (!token.len && last != end_of(ids)))
		return false;
	slash = memchr(ids.bytes, '/', ids.len);
	header->pid = slash ? between(ids.bytes, slash) : TEXT("?");
	header->tid = slash ? between(slash + 1, end_of(ids)) : ids;
	parse_event(between(is_cpu(token) ? end_of(token) : end_of(ids), end),
		    header);
	return true;
}

bool is_record(struct text line)
{
	const char *p = find(line, TEXT("PERF_RECORD_"));

	return p && (p == line.bytes || p[-1] == ' ');
}

/* Finds the " (" that starts the module, whose name may have parentheses too. */
static const char *find_module(const char *line, const char *close)
{
	const char *open = close, *last = NULL;
	ptrdiff_t depth = 1;

	for (const char *p = close; (open = memrchr(line, '(', p - line));
	     p = open) {
		for (; (p = memrchr(open, ')', p - open)); depth++)
			;
		depth--;
		if (open == line || open[-1] != ' ')
			continue;
		if (depth <= 0)
			return open;
		last = last ?: open;
	}
	return last;
}

bool parse_frame(struct text text, struct frame *frame)
{
	const char *line = text.bytes, *symbol = line, *address, *end;
	const char *close = memrchr(line, ')', text.len), *open;

	if (!close ||
	    (close + 1 < end_of(text) && istoken((unsigned char)close[1])))
		return false;
	open = find_module(line, close);
	if (!open)
		return false;
	frame->module = between(open + 1, close);
	if (ends(frame->module, DELETED))
		frame->module.len -= DELETED.len;

	end = open - 1;
	SKIP(space, symbol, end);
	address = symbol;
	SKIP(word, symbol, end);
	if (symbol == address)
		return false;
	SKIP(space, symbol, end);

	SKIP_BACK(xdigit, end, symbol);
	if (end < open - 1 && ends(between(symbol, end), TEXT("+0x")))
		frame->symbol = between(symbol, end - 3);
	else
		frame->symbol = between(symbol, open - 1);
	if (!frame->symbol.len)
		frame->symbol = TEXT("[unknown]");
	return true;
}

static bool ends_with_word(struct text text, struct text word)
{
	return ends(text, word) &&
	       (text.len == word.len ||
		!isword((unsigned char)text.bytes[text.len - word.len - 1]));
}

/* The length of the symbol at @p, if it is the rest of an operator's name. */
static size_t operator_length(struct text name, const char *p)
{
	static const char *const symbols[] = {
		"()", "->", "--", "<=>", "<<", ">>", "<", ">",
	};

	if (!ends_with_word(between(name.bytes, p), TEXT("operator")))
		return 0;
	for (size_t i = 0; i < sizeof(symbols) / sizeof(*symbols); i++) {
		struct text symbol = { symbols[i], strlen(symbols[i]) };

		if (starts(between(p, end_of(name)), symbol))
			return symbol.len;
	}
	return 0;
}

/* Whether parentheses outside all other brackets hold the function's parameters. */
static bool are_parameters(struct text before, struct text after)
{
	const char *p = after.bytes, *end = end_of(after);

	/* Go's "pkg.(*Type).Method" */
	if (ends(before, TEXT(".")) && starts(after, TEXT(".")))
		return false;
	if (ends(before, TEXT(" ")))
		before.len--;
	if (!before.len || ends_with_word(before, TEXT("decltype")))
		return false;
	/* A scope: "(anonymous namespace)::f", or "f(int) const &::Local::g" */
	while (p < end &&
	       (islower((unsigned char)*p) || *p == ' ' || *p == '&'))
		p++;
	return !starts(between(p, end), TEXT("::"));
}

/*
 * Takes the first function off @calls, in which inlined ones follow as
 * "caller->callee", and returns its name without the parameters. Neither an
 * arrow nor a parenthesis counts within brackets or an operator's name.
 */
static struct text take_function(struct text *calls)
{
	const char *start = calls->bytes, *end = end_of(*calls), *p = start;
	const char *open = NULL, *cut = NULL;
	size_t parentheses = 0, brackets = 0, len;

	if (!memchr(p, '(', end - p) && !memchr(p, '>', end - p))
		p = end;
	for (; p < end; p += len ?: 1) {
		bool outside = !parentheses && !brackets;

		len = ispunct((unsigned char)*p) ? operator_length(*calls, p) :
						   0;
		if (len)
			continue;
		if (starts(between(p, end), TEXT("->"))) {
			if (outside)
				break;
			len = 2;
		} else if (*p == '(') {
			parentheses++;
			if (outside && !cut)
				open = p;
		} else if (*p == ')' && parentheses) {
			if (--parentheses || !open)
				continue;
			if (are_parameters(between(start, open),
					   between(p + 1, end)))
				cut = open;
			open = NULL;
		} else if (!parentheses && (*p == '<' || *p == '{')) {
			brackets++;
		} else if (!parentheses && brackets &&
			   (*p == '>' || *p == '}')) {
			brackets--;
		}
	}
	*calls = between(p < end ? p + 2 : end, end);
	/* A name may have been cut short inside its parameters. */
	if (!cut)
		cut = open && open > start ? open : p;
	return between(start, cut);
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
		return copy_tidily(out, name);

	slash = memrchr(module.bytes, '/', module.len);
	module = between(slash ? slash + 1 : module.bytes, end_of(module));
	*out++ = '[';
	out = copy_tidily(out, module);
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

	if (annotate && is_kernel(frame->module))
		tag = TEXT("_[k]");
	else if (annotate && is_jit(frame->module))
		tag = TEXT("_[j]");

	while (rest.len) {
		char *name = out + 1;

		*out = ';';
		out = write_name(name, take_function(&rest), frame->module);
		/* "Ljava/lang/String" is the signature of that class. */
		if (java && memchr(name, '/', out - name) && *name == 'L')
			memmove(name, name + 1, --out - name);
		if (tag.len && (equals(tag, TEXT("_[k]")) ||
				!find(between(name, out), tag)))
			out = mempcpy(out, tag.bytes, tag.len);
		tag = TEXT("_[i]");
	}
	return out;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar-collapse folds "perf script" output into one line a stack, for flame
 * graphs. It shows what interning is for: a profile says the same few things
 * over and over, so nearly every sample costs one look-up and no allocation.
 */
#include <ashlar/ashlar.h>
#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "perf-script.h"

/* Small enough that the lines are still in the CPU's cache when parsed. */
#define READ_SIZE (128UL << 10)

/*
 * One stack can be printed in endless ways, as addresses differ. The table of
 * texts starts afresh when it exceeds this, which is room for a few of each.
 */
#define TEXTS_LIMIT(stack_bytes) ((8UL << 20) + 8 * (stack_bytes))

/* More complaints about unreadable lines would tell nothing new. */
#define MAX_WARNINGS 5

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct entry {
	const char *name; /* of the stack, folded */
	uint64_t count;
};

/* A table of names, and an array in which each name's id finds its entry. */
struct map {
	struct ashlar_arena *arena;
	struct ashlar_strtab *names;
	struct entry *entries;
	size_t capacity, bytes;
};

struct buffer {
	char *bytes;
	size_t len, capacity;
};

static int show_pid, show_tid, annotate;
static const char *input = "standard input";
static uint64_t line_number;
static bool has_content;

/* Samples are counted by their text, and the counts added up by stack later. */
static struct map texts, stacks;

/*
 * The text is a line with the command, a line with the leaf, and the callers'
 * lines as they came. The leaf is folded at once, since a sample can strike at
 * any address in it; calls come from few.
 */
static struct {
	bool open, java;
	bool is_record; /* and no sample at all */
	uint64_t period;
	struct buffer text;
	size_t leaf, callers; /* where they start in the text; 0 if not yet */
} sample;

static void *need(const void *p)
{
	if (!p)
		err(1, "%s: line %" PRIu64, input, line_number);
	return (void *)p;
}

/* Makes room for @more bytes, and returns where they go. */
static inline char *reserve(struct buffer *buffer, size_t more)
{
	if (more >= buffer->capacity - buffer->len) {
		buffer->capacity = 2 * (buffer->len + more + 1);
		buffer->bytes = need(ashlar_realloc(
			buffer->bytes, buffer->capacity, ASHLAR_GFP));
	}
	return buffer->bytes + buffer->len;
}

static inline void append(struct buffer *buffer, struct text text)
{
	memcpy(reserve(buffer, text.len), text.bytes, text.len);
	buffer->len += text.len;
}

static void map_clear(struct map *map, const char *name)
{
	if (!map->arena)
		map->arena = need(ashlar_arena_create(name, 0, ASHLAR_GFP));
	ashlar_arena_reset(map->arena);
	map->names = need(ashlar_strtab_create(map->arena));
	map->bytes = 0;
}

/* Finds the entry for a name. The count of a new one is 0. */
static struct entry *map_get(struct map *map, const struct buffer *key)
{
	uint32_t known = ashlar_strtab_count(map->names);
	const char *name =
		need(ashlar_intern(map->names, key->bytes, key->len));
	uint32_t id = ashlar_interned_id(name);

	if (id == map->capacity) {
		map->capacity = 2 * map->capacity + 64;
		map->entries = need(ashlar_realloc(
			map->entries, map->capacity * sizeof(*map->entries),
			ASHLAR_GFP));
	}
	if (id == known) {
		map->entries[id] = (struct entry){ .name = name };
		map->bytes += key->len;
	}
	return &map->entries[id];
}

static bool is_frame(struct text line, uint64_t number, struct frame *frame)
{
	static int warnings;

	if (parse_frame(line, frame))
		return true;
	if (warnings < MAX_WARNINGS) {
		warnx("%s: line %" PRIu64
		      ": skipped: neither a sample nor a frame",
		      input, number);
		warnings++;
	}
	return false;
}

static void append_folded(struct buffer *buffer, const struct frame *frame)
{
	char *out = reserve(buffer, folded_size(frame));

	buffer->len += fold_frame(out, frame, sample.java, annotate) - out;
}

/* Finds the stack of a text that is new. perf prints the outermost call last. */
static const char *fold_sample(void)
{
	static struct buffer stack;
	const char *text = sample.text.bytes, *line;
	const char *end = text + sample.text.len - 1;
	uint64_t number = line_number;
	struct frame frame;

	stack.len = 0;
	append(&stack, between(text, text + sample.leaf - 1));
	if (sample.callers) {
		for (; end >= text + sample.callers; end = line - 1) {
			line = (char *)memrchr(text, '\n', end - text) + 1;
			if (is_frame(between(line, end), --number, &frame))
				append_folded(&stack, &frame);
		}
		append(&stack, between(text + sample.leaf, end));
	}
	return map_get(&stacks, &stack)->name;
}

static void add_up_texts(void)
{
	for (uint32_t id = 0; id < ashlar_strtab_count(texts.names); id++) {
		struct entry *text = &texts.entries[id];

		stacks.entries[ashlar_interned_id(text->name)].count +=
			text->count;
	}
	map_clear(&texts, "texts");
}

static void end_sample(void)
{
	static uint64_t total;
	struct entry *text;

	if (!sample.open)
		return;
	if (__builtin_add_overflow(total, sample.period, &total))
		errx(1,
		     "%s: line %" PRIu64 ": the periods add up to over 64 bits",
		     input, line_number);
	if (texts.bytes > TEXTS_LIMIT(stacks.bytes))
		add_up_texts();
	text = map_get(&texts, &sample.text);
	if (!text->count)
		text->name = fold_sample();
	text->count += sample.period;
	sample.open = false;
}

/* Cycles and instructions do not add up: only the first kind of event counts. */
static bool is_wanted(struct text event)
{
	static const char *first_event;
	static bool warned;

	if (!event.len)
		return true;
	if (!first_event)
		first_event = need(strndup(event.bytes, event.len));
	if (!strncmp(first_event, event.bytes, event.len) &&
	    !first_event[event.len])
		return true;
	if (!warned)
		warnx("%s: line %" PRIu64
		      ": another kind of event; only the first kind is counted",
		      input, line_number);
	warned = true;
	return false;
}

static void begin_sample(const struct header *header)
{
	struct buffer *text = &sample.text;

	sample.open = is_wanted(header->event);
	sample.period = header->period;

	text->len = 0;
	append(text, header->command);
	if (show_pid || show_tid) {
		append(text, TEXT("-"));
		append(text, header->pid);
	}
	if (show_tid) {
		append(text, TEXT("/"));
		append(text, header->tid);
	}
	for (size_t i = 0; i < text->len; i++) {
		if (text->bytes[i] == ' ')
			text->bytes[i] = '_';
		else if (text->bytes[i] == ';')
			text->bytes[i] = ':';
	}
	append(text, TEXT("\n"));
	sample.java = text->len > 4 && !memcmp(text->bytes, "java", 4);
	sample.leaf = text->len;
	sample.callers = 0;
}

/* A line of its own ends the last sample, even if no blank line has. */
static void interrupt_sample(bool by_record)
{
	if (sample.callers)
		end_sample();
	sample.open = false;
	sample.is_record = by_record;
}

static bool is_comment(struct text line)
{
	struct header header;

	/* A thread may be called "#1". */
	return *line.bytes == '#' &&
	       !(parse_header(line, &header) && header.event.len &&
		 line.bytes[1] != ' ');
}

static void read_line(const char *start, const char *end)
{
	const char *last = end;
	struct header header;
	struct frame frame;
	struct text line;

	if (!line_number++ && end - start >= 3 &&
	    !memcmp(start, BYTE_ORDER_MARK, 3))
		start += 3;
	line = between(start, end);
	while (last > start && isspace((unsigned char)last[-1]))
		last--;
	if (last == start)
		end_sample();
	if (last == start || is_comment(line))
		return;

	has_content = true;
	if (*start != '\t' && is_record(line)) {
		interrupt_sample(true);
	} else if (*start != '\t' && parse_header(line, &header)) {
		interrupt_sample(false);
		begin_sample(&header);
	} else if (sample.open && sample.callers) {
		append(&sample.text, between(start, end + 1));
	} else if (sample.is_record && isspace((unsigned char)*start)) {
		return;
	} else if (is_frame(line, line_number, &frame) && sample.open) {
		append_folded(&sample.text, &frame);
		append(&sample.text, TEXT("\n"));
		sample.callers = sample.text.len;
	}
}

/* What follows the last line end is whole if it is a frame, or needs no end. */
static bool is_whole(struct text line)
{
	struct frame frame;

	return !line.len || parse_frame(line, &frame) || is_comment(line) ||
	       is_record(line);
}

static void read_last_line(struct buffer *text)
{
	bool whole = is_whole((struct text){ text->bytes, text->len });

	if (whole && text->len) {
		append(text, TEXT("\n"));
		read_line(text->bytes, text->bytes + text->len - 1);
	}
	if (whole && sample.callers) {
		/* As if the blank line were there: frames are numbered from it. */
		line_number++;
		end_sample();
	}
	if (!ashlar_strtab_count(stacks.names) && !sample.callers &&
	    (has_content || !whole))
		errx(1,
		     "%s has no call stacks; use \"perf record -g\", then \"perf script\"",
		     input);
	if (sample.open || !whole)
		warnx("%s: the last sample is cut off, and left out", input);
}

static void check_text(const struct buffer *text, size_t fresh)
{
	if (!line_number && text->len >= 8 &&
	    !memcmp(text->bytes, "PERFILE2", 8))
		errx(1,
		     "%s is a binary perf.data; use: perf script -i FILE | ashlar-collapse",
		     input);
	if (memchr(text->bytes + text->len - fresh, '\0', fresh))
		errx(1,
		     "%s has NUL bytes: it is binary, compressed or UTF-16, not the text of \"perf script\"",
		     input);
}

/*
 * Reads more into @text, with CR and CRLF turned into LF. CRs wait for the byte
 * after them, which says which they are. Returns false at the end.
 */
static bool read_more(int fd, struct buffer *text)
{
	static size_t returns;
	char *out = reserve(text, returns + READ_SIZE), *in = out + returns;
	ssize_t got = read(fd, in, READ_SIZE);

	if (got < 0)
		err(1, "%s", input);
	if (got && !returns && !memchr(in, '\r', got)) {
		text->len += got;
		return true;
	}
	for (const char *end = in + got; in < end; in++) {
		if (*in == '\r') {
			returns++;
			continue;
		}
		for (; returns; returns--)
			if (*in != '\n')
				*out++ = '\n';
		*out++ = *in;
	}
	for (; !got && returns; returns--)
		*out++ = '\n';
	text->len = out - text->bytes;
	return got;
}

static void read_all(int fd)
{
	struct buffer text = {};
	bool more;

	do {
		size_t old = text.len;
		char *line, *end, *p;

		more = read_more(fd, &text);
		check_text(&text, text.len - old);
		p = text.bytes + old;
		end = text.bytes + text.len;
		for (line = text.bytes; (p = memchr(p, '\n', end - p));
		     line = ++p)
			read_line(line, p);
		text.len = end - line;
		if (line != text.bytes)
			memmove(text.bytes, line, text.len);
	} while (more);
	read_last_line(&text);
	ashlar_free(text.bytes);
}

static int by_name(const void *a, const void *b)
{
	return strcmp(((const struct entry *)a)->name,
		      ((const struct entry *)b)->name);
}

static void print_stacks(void)
{
	size_t count = ashlar_strtab_count(stacks.names);

	if (count)
		qsort(stacks.entries, count, sizeof(*stacks.entries), by_name);
	for (size_t i = 0; i < count; i++)
		printf("%s %" PRIu64 "\n", stacks.entries[i].name,
		       stacks.entries[i].count);
	if (fflush(stdout) || ferror(stdout))
		err(1, "standard output");
}

static int usage(FILE *out, int status)
{
	fputs("Usage: ashlar-collapse [--all] [--pid] [--tid] [FILE]\n"
	      "Folds the output of \"perf script\" into one line a stack, for flame graphs.\n"
	      "\n"
	      "  --all  mark kernel functions _[k] and just-in-time code _[j]\n"
	      "  --pid  add the process id to the command\n"
	      "  --tid  add the process and thread ids to the command\n",
	      out);
	return status;
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "all", no_argument, &annotate, true },
		{ "pid", no_argument, &show_pid, true },
		{ "tid", no_argument, &show_tid, true },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	int option, fd = STDIN_FILENO;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (option)
			return option == 'h' ? usage(stdout, 0) :
					       usage(stderr, 2);
	}
	if (argc - optind > 1)
		return usage(stderr, 2);
	if (optind < argc && strcmp(argv[optind], "-")) {
		input = argv[optind];
		fd = open(input, O_RDONLY);
		if (fd < 0)
			err(1, "%s", input);
	}

	map_clear(&stacks, "stacks");
	map_clear(&texts, "texts");
	read_all(fd);
	add_up_texts();
	print_stacks();
	return 0;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * ashlar-collapse folds "perf script" output into one line a stack, for flame
 * graphs. It shows what interning is for: a profile says the same few things
 * over and over, so nearly every line costs one look-up and no allocation.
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

/* More complaints about unreadable lines would tell nothing new. */
#define MAX_WARNINGS 5

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct entry {
	const char *name;
	union {
		struct text folded; /* of a frame */
		uint64_t count; /* of a stack */
	};
};

/* A table of names, and an array in which each name's id finds its entry. */
struct map {
	struct ashlar_strtab *names;
	struct entry *entries;
	size_t capacity;
};

struct buffer {
	char *bytes;
	size_t len, capacity;
};

static int show_pid, show_tid, annotate;
static const char *input = "standard input";
static uint64_t line_number, unreadable;
static bool has_content;

static struct ashlar_arena *arena;
/* Java's names are tidied in a way of their own, so its frames are apart. */
static struct map frames[2], stacks;
static const char *first_event;

static struct {
	bool open, java;
	uint64_t period;
	struct buffer command;
	struct buffer stack; /* perf starts at the leaf: filled from the end */
} sample;

static void *need(const void *p)
{
	if (!p)
		err(1, "%s: line %" PRIu64, input, line_number);
	return (void *)p;
}

/* Makes room for @more bytes, and returns by how much the buffer has grown. */
static size_t reserve(struct buffer *buffer, size_t more)
{
	size_t old = buffer->capacity;

	if (more >= old - buffer->len) {
		buffer->capacity = 2 * (buffer->len + more + 1);
		buffer->bytes = need(ashlar_realloc(
			buffer->bytes, buffer->capacity, ASHLAR_GFP));
	}
	return buffer->capacity - old;
}

static inline void append(struct buffer *buffer, struct text text)
{
	reserve(buffer, text.len);
	memcpy(buffer->bytes + buffer->len, text.bytes, text.len);
	buffer->len += text.len;
}

static char *front(const struct buffer *buffer)
{
	return buffer->bytes + buffer->capacity - buffer->len;
}

static void prepend(struct buffer *buffer, const char *bytes, size_t len)
{
	size_t grown = reserve(buffer, len);

	if (grown)
		memmove(front(buffer), front(buffer) - grown, buffer->len);
	buffer->len += len;
	memcpy(front(buffer), bytes, len);
}

/* Finds the entry for a name. That of a new name is zeroed. */
static struct entry *map_get(struct map *map, const char *bytes, size_t len)
{
	uint32_t known = ashlar_strtab_count(map->names);
	const char *name = need(ashlar_intern(map->names, bytes, len));
	uint32_t id = ashlar_interned_id(name);

	if (id == map->capacity) {
		map->capacity = 2 * map->capacity + 64;
		map->entries = need(ashlar_realloc(
			map->entries, map->capacity * sizeof(*map->entries),
			ASHLAR_GFP));
	}
	if (id == known)
		map->entries[id] = (struct entry){ .name = name };
	return &map->entries[id];
}

static void end_sample(void)
{
	struct entry *stack;

	if (!sample.open)
		return;
	prepend(&sample.stack, sample.command.bytes, sample.command.len);
	stack = map_get(&stacks, front(&sample.stack), sample.stack.len);
	if (__builtin_add_overflow(stack->count, sample.period, &stack->count))
		errx(1,
		     "%s: line %" PRIu64 ": the periods add up to over 64 bits",
		     input, line_number);
	sample.stack.len = 0;
	sample.open = false;
}

/* Cycles and instructions do not add up: only the first kind of event counts. */
static bool is_wanted(struct text event)
{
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
	struct buffer *command = &sample.command;

	/* Records such as PERF_RECORD_MMAP have no stack and no blank line. */
	if (sample.stack.len)
		end_sample();
	sample.open = is_wanted(header->event);
	sample.period = header->period;

	command->len = 0;
	append(command, header->command);
	if (show_pid || show_tid) {
		append(command, TEXT("-"));
		append(command, header->pid);
	}
	if (show_tid) {
		append(command, TEXT("/"));
		append(command, header->tid);
	}
	for (size_t i = 0; i < command->len; i++) {
		if (command->bytes[i] == ' ')
			command->bytes[i] = '_';
	}
	sample.java = command->len >= 4 && !memcmp(command->bytes, "java", 4);
}

/* A function is tidied once, at however many addresses it is seen. */
static void add_frame(const struct frame *frame)
{
	static struct buffer key;
	struct text *folded;

	key.len = 0;
	append(&key, frame->symbol);
	append(&key, TEXT("\n"));
	append(&key, frame->module);
	folded = &map_get(&frames[sample.java], key.bytes, key.len)->folded;
	if (!folded->bytes) {
		size_t most = folded_size(frame);
		char *out = need(ashlar_arena_alloc(arena, most, 1));

		folded->bytes = out;
		folded->len =
			fold_frame(out, frame, sample.java, annotate) - out;
		ashlar_arena_resize(arena, out, most, folded->len);
	}
	prepend(&sample.stack, folded->bytes, folded->len);
}

static void read_line(const char *line, size_t len)
{
	struct header header;
	struct frame frame;
	size_t trimmed;

	if (!line_number++ && len >= 3 && !memcmp(line, BYTE_ORDER_MARK, 3)) {
		line += 3;
		len -= 3;
	}
	if (len && line[len - 1] == '\r')
		len--;
	for (trimmed = len; trimmed; trimmed--) {
		if (!isspace((unsigned char)line[trimmed - 1]))
			break;
	}
	if (!trimmed)
		end_sample();
	if (!trimmed || *line == '#')
		return;

	has_content = true;
	if (*line != '\t' && parse_header(line, len, &header)) {
		begin_sample(&header);
	} else if (parse_frame(line, len, &frame)) {
		if (sample.open)
			add_frame(&frame);
	} else if (unreadable++ < MAX_WARNINGS) {
		warnx("%s: line %" PRIu64
		      ": skipped: neither a sample nor a frame",
		      input, line_number);
	}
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

static void read_all(int fd)
{
	struct buffer text = {};
	char *line, *end, *p;
	ssize_t got;

	for (;;) {
		reserve(&text, READ_SIZE);
		p = text.bytes + text.len;
		got = read(fd, p, READ_SIZE);
		if (got < 0)
			err(1, "%s", input);
		if (!got)
			break;
		text.len += got;
		check_text(&text, got);

		end = p + got;
		for (line = text.bytes; (p = memchr(p, '\n', end - p));
		     line = ++p)
			read_line(line, p - line);
		text.len = end - line;
		if (line != text.bytes)
			memmove(text.bytes, line, text.len);
	}
	if (!ashlar_strtab_count(stacks.names) && !sample.stack.len &&
	    (has_content || text.len))
		errx(1,
		     "%s has no call stacks; use \"perf record -g\", then \"perf script\"",
		     input);
	if (sample.open || text.len)
		warnx("%s: the last sample is cut off, and left out", input);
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

	arena = need(ashlar_arena_create("collapse", 0, ASHLAR_GFP));
	frames[false].names = need(ashlar_strtab_create(arena));
	frames[true].names = need(ashlar_strtab_create(arena));
	stacks.names = need(ashlar_strtab_create(arena));
	read_all(fd);
	print_stacks();
	return 0;
}

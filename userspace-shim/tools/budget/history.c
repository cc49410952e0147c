// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The history file. After its heading, each line is a job: the peak in bytes, a key
 * of 16 hexadecimal digits, and a label. Lines that do not read so are skipped.
 * The jobs of the latest build come first, so the stalest are the ones dropped.
 */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/text.h"
#include "history.h"

#define HEADING "# ashlar history 1"

/* These bound the time and memory that a file can cost. Chromium has fewer jobs. */
#define MOST_JOBS 250000
#define LONGEST_LABEL 100
#define LONGEST_LINE 256
#define LARGEST_PEAK (UINT64_C(1) << 46)

/* Another build that is saving gets this many hundredths of a second. */
#define LOCK_TRIES 300

struct known_job {
	uint64_t key, peak;
	struct known_job *next;
	char label[];
};

/* Jobs by key, and in the order in which they came. */
struct table {
	void *tree;
	struct known_job *first, *last;
	size_t count;
};

struct history {
	char *path;
	struct table before, now;
};

enum content {
	CONTENT_HISTORY, /* or nothing */
	CONTENT_TEXT,
	CONTENT_BINARY,
};

static int by_key(const void *left, const void *right)
{
	const struct known_job *a = left, *b = right;

	return (a->key > b->key) - (a->key < b->key);
}

static struct known_job *find(const struct table *table, uint64_t key)
{
	struct known_job **node =
		tfind(&(struct known_job){ .key = key }, &table->tree, by_key);

	return node ? *node : NULL;
}

/* Of two peaks for one key, the larger stays. */
static void add(struct table *table, uint64_t key, uint64_t peak,
		const char *label)
{
	size_t length = strnlen(label, LONGEST_LABEL);
	struct known_job *job = find(table, key);

	if (job)
		job->peak = MAX(job->peak, peak);
	if (job || table->count == MOST_JOBS)
		return;
	job = zeroed_array(1, sizeof(*job) + length + 1);
	job->key = key;
	job->peak = peak;
	for (size_t i = 0; i < length; i++)
		job->label[i] = isprint((uint8_t)label[i]) ? label[i] : '?';
	if (!tsearch(job, &table->tree, by_key))
		die("out of memory");
	*(table->last ? &table->last->next : &table->first) = job;
	table->last = job;
	table->count++;
}

static void parse_line(struct table *table, char *line)
{
	char *key, *label;
	uint64_t peak = strtoull(line, &key, 10), number;

	key += strspn(key, " \t");
	number = strtoull(key, &label, 16);
	label[strcspn(label, "\r\n")] = '\0';
	if (peak && peak <= LARGEST_PEAK && label - key == 16)
		add(table, number, peak, label + strspn(label, " \t"));
}

static enum content read_table(struct table *table, const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	enum content content = CONTENT_HISTORY;
	char line[LONGEST_LINE];
	size_t size;

	if (!file)
		return errno == ENOENT ? CONTENT_HISTORY : CONTENT_TEXT;
	size = fread(line, 1, sizeof(line), file);
	if (memcmp(line, HEADING, MIN(size, strlen(HEADING))))
		content = CONTENT_TEXT;
	for (size_t i = 0; i < size && content == CONTENT_TEXT; i++)
		if (iscntrl((uint8_t)line[i]) && !isspace((uint8_t)line[i]))
			content = CONTENT_BINARY;
	rewind(file);
	for (int n = 0; n < 2 * MOST_JOBS && fgets(line, sizeof(line), file);
	     n++)
		parse_line(table, line);
	fclose(file);
	return table->count ? CONTENT_HISTORY : content;
}

static bool is_special(const char *path)
{
	struct stat st;

	return !stat(path, &st) && !S_ISREG(st.st_mode);
}

struct history *history_open(const char *path)
{
	struct history *history = zeroed_array(1, sizeof(*history));

	/* A symbolic link is to stay one when the file is replaced. */
	history->path = realpath(path, NULL) ?: text_format("%s", path);
	if (!is_special(history->path))
		read_table(&history->before, history->path);
	return history;
}

uint64_t history_peak(const struct history *history, uint64_t key)
{
	const struct known_job *job = find(&history->before, key);

	return job ? job->peak : 0;
}

uint64_t history_typical(const struct history *history, size_t count)
{
	const struct table *table = &history->before;
	uint64_t sum = 0;

	for (const struct known_job *job = table->first; job; job = job->next)
		sum += job->peak;
	return count < table->count ? sum / table->count * count : sum;
}

void history_note(struct history *history, uint64_t key, uint64_t peak,
		  const char *label)
{
	add(&history->now, key, MAX(peak, 1), label);
}

/* The file is replaced, so the lock is its directory's. Without it, we go on. */
static int lock_directory(const char *path)
{
	char *copy = text_format("%s", path);
	int fd, tries = LOCK_TRIES;

	for (char *slash = copy; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(copy, 0777);
		*slash = '/';
	}
	fd = open(dirname(copy), O_RDONLY | O_CLOEXEC);
	while (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK && tries--)
		usleep(10000);
	free(copy);
	return fd;
}

/* Readers see the old file or the new one, whole. */
static bool write_table(const struct table *table, const char *path)
{
	char *temporary = text_format("%s.XXXXXX", path);
	int fd = mkostemp(temporary, O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
	mode_t mask = umask(0);
	bool written = false;
	struct stat st;

	umask(mask);
	if (file) {
		fchmod(fd, stat(path, &st) ? 0666 & ~mask : st.st_mode & 0666);
		fputs(HEADING "\n", file);
		for (const struct known_job *e = table->first; e; e = e->next)
			fprintf(file, "%" PRIu64 " %016" PRIx64 " %s\n",
				e->peak, e->key, e->label);
		written = !ferror(file);
		written = !fclose(file) && written && !rename(temporary, path);
		if (!written)
			unlink(temporary);
	}
	free(temporary);
	return written;
}

/* A mistyped name must not cost the user a file. */
static bool may_replace(const char *path, enum content content)
{
	char *aside;
	bool moved;

	if (content == CONTENT_HISTORY)
		return true;
	aside = text_format("%s.damaged", path);
	moved = content == CONTENT_BINARY && !rename(path, aside);
	if (moved)
		complain("%s was no history, and is now %s", path, aside);
	else
		complain(
			"%s does not read as a history, so it is left as it is",
			path);
	free(aside);
	return moved;
}

static void merge_into_file(struct history *history, bool succeeded)
{
	int lock = lock_directory(history->path);
	struct table saved = {};

	/* Another build may have saved since we began. */
	if (may_replace(history->path, read_table(&saved, history->path))) {
		for (const struct known_job *e = saved.first; e; e = e->next)
			if (!succeeded || !find(&history->now, e->key))
				add(&history->now, e->key, e->peak, e->label);
		if (!write_table(&history->now, history->path))
			complain("cannot save the history in %s: %m",
				 history->path);
	}
	tdestroy(saved.tree, free);
	if (lock >= 0)
		close(lock);
}

void history_close(struct history *history, bool succeeded)
{
	if (!is_special(history->path))
		merge_into_file(history, succeeded);
	else if (strcmp(history->path, "/dev/null"))
		complain("cannot save the history in %s: it is no regular file",
			 history->path);
	tdestroy(history->before.tree, free);
	tdestroy(history->now.tree, free);
	free(history->path);
	free(history);
}

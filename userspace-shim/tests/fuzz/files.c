// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Counter and statistics files, through the library and through ashlar stat. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "../../lib/format/counter-format.h"
#include "../../tools/stat/build.h"
#include "fuzz.h"

/* Of the input, for each part of a statistics file. */
#define PART_SIZE 256

static void show_counters(const struct view *view, const void *file,
			  size_t size)
{
	struct counter *counters;
	int count = counters_parse(&counters, file, size);

	if (count < 0)
		return;
	table_counters(view, counters, count);
	json_counters(view, counters, count);
	free(counters);
}

static void show_process(const struct view *view, const void *file, size_t size)
{
	struct process process;

	if (process_parse(&process, file, size, size % 2))
		return;
	process.path = strdup("file");
	table_process(view, &process);
	json_process(view, &process);
	table_ranking(view, &(struct ranking){ &process, 1, NULL });
	json_ranking(view, &(struct ranking){ &process, 1, NULL });
	process_free(&process);
}

static void show_build(const struct view *view, const void *file, size_t size)
{
	FILE *in = size ? fmemopen((void *)file, size, "r") : NULL;
	struct ranking ranking;

	if (!in)
		return;
	if (!record_parse(&ranking, in, 2)) {
		for (size_t i = 0; i < ranking.count; i++)
			process_take_seen(&ranking.processes[i], ranking.build);
		jobs_collect(&ranking);
		table_ranking(view, &ranking);
		json_ranking(view, &ranking);
		timeline_write(view->out, &ranking);
		trace_write(view->out, &ranking);
	}
	while (ranking.count)
		process_free(&ranking.processes[--ranking.count]);
	free(ranking.processes);
	build_free(ranking.build);
	fclose(in);
}

/* Nothing in a file may reach the terminal as a control character. */
static void show(const void *file, size_t size)
{
	struct view view = { .columns = 80 };
	size_t length;
	char *text;

	view.out = open_memstream(&text, &length);
	show_counters(&view, file, size);
	show_process(&view, file, size);
	show_build(&view, file, size);
	fclose(view.out);
	for (size_t i = 0; i < length; i++)
		assert(text[i] == '\n' || (unsigned char)text[i] >= ' ');
	free(text);
}

/* The library accepts what the tool does, and can then add to it. */
static void open_counters(const void *file, size_t size)
{
	int capacity = ashlar_counter_file_check(file, size);
	int fd = memfd_create("counters", 0);
	struct ashlar_counters *counters;
	char path[32];
	uint64_t *counter;

	assert(write(fd, file, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	counters = ashlar_counters_open(path, 0);
	assert(!!counters == (capacity > 0));
	if (counters) {
		counter = ashlar_counter(counters, "name");
		assert(counter || errno == ENOSPC);
		assert(ashlar_counter(counters, "name") == counter);
		assert(!ashlar_counters_close(counters));
	}
	close(fd);
}

static void try_as_counters(const uint8_t *data, size_t size)
{
	size_t padded = size + counter_file_size(4);
	struct counter_header *file = memcpy(calloc(1, padded), data, size);

	memcpy(file->magic, COUNTER_MAGIC, sizeof(file->magic));
	file->version = COUNTER_VERSION;
	show(file, padded);
	open_counters(file, padded);
	free(file);
}

/* Such a file is mostly unused rows, so the input is spread over its parts. */
static void try_as_statistics(const uint8_t *data, size_t size)
{
	struct stats_file *file = calloc(1, sizeof(*file));

	for (size_t part = 0; part <= STATS_TABLES && size; part++) {
		size_t length = MIN(size, PART_SIZE);

		memcpy(part ? (void *)&file->tables[part - 1] : file, data,
		       length);
		data += length;
		size -= length;
	}
	memcpy(file->magic, STATS_MAGIC, sizeof(file->magic));
	file->version = STATS_VERSION;
	show(file, sizeof(*file));
	free(file);
}

/* Each entry is a byte for its kind, one for its size, and its contents. */
static void try_as_record(const uint8_t *data, size_t size)
{
	struct record_header header = { .version = RECORD_VERSION,
					.room = size };
	struct entry_header entry = { ENTRY_COMMAND, sizeof("/\0make") };
	size_t length;
	char *file;
	FILE *out = open_memstream(&file, &length);

	memcpy(header.magic, RECORD_MAGIC, sizeof(header.magic));
	fwrite(&header, sizeof(header), 1, out);
	fwrite(&entry, sizeof(entry), 1, out);
	fwrite("/\0make", 1, entry.size, out);
	for (size_t at = 0; at + 2 < size; at += 2 + entry.size) {
		entry.kind = ENTRY_PROCESS + data[at] % ENTRY_END;
		entry.size = MIN(data[at + 1], size - at - 2);
		fwrite(&entry, sizeof(entry), 1, out);
		fwrite(data + at + 2, 1, entry.size, out);
	}
	fclose(out);
	show(file, length);
	free(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	void *file = exact_copy(data, size);

	show(file, size);
	free(file);
	try_as_counters(data, size);
	try_as_statistics(data, size);
	try_as_record(data, size);
	return 0;
}

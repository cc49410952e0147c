// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Sampled stacks and a symbolizer's answer, through every form of ashlar stat.
 * The input is steps of four bytes that build a file or damage it. A byte of 255
 * ends them, and the rest is text.
 */
#include <core/sample/stack_table.h>

#include "../../lib/format/build-id.h"
#include "../../tools/stacks/profile.h"
#include "fuzz.h"

#define MAX_STEPS 256
#define MAX_PATH 40

enum step {
	ADD_SITE,
	ADD_FRAME,
	ADD_LABEL,
	DAMAGE_TABLE,
	DAMAGE_LIST,
	DAMAGE_HEADER,
	NR_STEPS,
};

struct builder {
	struct stats_file *file;
	struct stats_binaries *list;
	struct stack_table *table;
	size_t list_end, table_end;
	uint32_t binaries[3], records[MAX_STEPS + 1], nr_records;
};

static uint32_t add_binary(struct builder *b, const char *path, int id_size)
{
	struct stats_binary *binary = (void *)b->list + b->list_end;

	binary->size = sizeof(*binary) + MAX_PATH;
	binary->build_id_size = id_size;
	memcpy(binary->path, path, strnlen(path, MAX_PATH - 1));
	b->list_end += binary->size;
	b->list->end = b->list_end;
	return b->list_end - binary->size;
}

static void add_record(struct builder *b, uint8_t parent, uint64_t frame,
		       uint64_t bytes)
{
	struct stack_site *site = (void *)b->table + b->table_end;

	site->node.frame = frame;
	site->node.parent = b->records[parent % b->nr_records];
	if (!frame) {
		site->live = bytes;
		site->allocated = bytes * 3;
		site->at_peak = bytes * 2;
	}
	b->records[b->nr_records++] = b->table_end;
	b->table_end += frame ? sizeof(site->node) : sizeof(*site);
	b->table->end = b->table_end;
}

static void take_step(struct builder *b, const uint8_t *step)
{
	size_t at = step[1] | step[2] << 8;

	switch (step[0] % NR_STEPS) {
	case ADD_SITE:
		add_record(b, step[1], 0, (uint64_t)step[3] << step[2] % 64);
		break;
	case ADD_FRAME:
		add_record(b, step[1],
			   stats_frame(b->binaries[step[2] % 3], step[3]), 0);
		break;
	case ADD_LABEL:
		add_record(b, step[1], ~(uint64_t)(step[2] % 4), 0);
		break;
	case DAMAGE_TABLE:
		((uint8_t *)b->table)[at % b->table_end] = step[3];
		break;
	case DAMAGE_LIST:
		((uint8_t *)b->list)[at % b->list_end] = step[3];
		break;
	case DAMAGE_HEADER:
		((uint8_t *)(b->file + 1) - 24)[at % 24] = step[3];
		break;
	}
}

/* Returns the size of the file. */
static size_t build(char *file, const uint8_t *steps, size_t count,
		    const char *text)
{
	struct builder b = {
		.file = (void *)file,
		.list = (void *)file + STATS_BINARIES_AT,
		.table = (void *)file + STATS_STACKS_AT,
		.list_end = sizeof(*b.list),
		.table_end = sizeof(*b.table),
		.nr_records = 1,
	};

	b.file->version = STATS_VERSION;
	b.file->interval = 4096;
	b.file->has_stacks = 1;
	b.binaries[1] = add_binary(&b, "/bin/cc", 20);
	b.binaries[2] = add_binary(&b, text, 0);
	b.table->end = b.table_end;
	for (size_t i = 0; i < count; i++)
		take_step(&b, steps + 4 * i);
	return STATS_STACKS_AT + b.table_end;
}

static void give_names(struct profile *profile, const char *text)
{
	struct location *asked[2 * MAX_STEPS];
	char *answer = strdup(text);
	size_t count = 0;

	for (uint32_t i = 0; i < profile->locations.count; i++) {
		asked[count] = profile->locations.entries[i];
		count += !!asked[count]->binary;
	}
	profile_take_names(profile, asked, count, answer);
	if (count)
		asked[0]->binary->trouble = "is missing";
	profile_finish(profile);
	free(answer);
}

static char *written(void (*write)(FILE *out, const struct profile *profile),
		     const struct profile *profile)
{
	size_t length;
	char *text;
	FILE *out = open_memstream(&text, &length);

	write(out, profile);
	fclose(out);
	for (size_t i = 0; write != write_pprof && i < length; i++)
		assert(text[i] == '\n' || (unsigned char)text[i] >= ' ');
	return text;
}

/* No name may add a line, and no byte may go astray. */
static void check_folded(const struct profile *profile)
{
	char *text = written(write_folded, profile);
	uint64_t sum = 0;

	for (char *end = text; (end = strchr(end, '\n')); end++)
		sum += strtoull((char *)memrchr(text, ' ', end - text), NULL,
				10);
	assert(sum == profile->bytes);
	free(text);
}

/* No name may open an element: text and titles hold nothing but text. */
static void check_svg(const struct profile *profile)
{
	char *text = written(write_svg, profile);

	for (char *at = text; (at = strchr(at, '<')); at++)
		if (!strncmp(at, "<text", 5) || !strncmp(at, "<title", 6))
			assert(!strncmp(strpbrk(strchr(at, '>') + 1, "<>"),
					"</t", 3));
	free(text);
}

static void show(const void *file, size_t size, const char *text,
		 enum moment at)
{
	struct profile profile;

	profile_init(&profile, at);
	/* Twice, as in a directory. */
	if (profile_add(&profile, file, size, "cc"))
		assert(profile.tree.count == 1 && !profile.nr_processes);
	profile_add(&profile, file, size, text);
	give_names(&profile, text);
	check_folded(&profile);
	check_svg(&profile);
	free(written(write_table, &profile));
	free(written(write_json, &profile));
	free(written(write_pprof, &profile));
	profile_free(&profile);
}

static void read_notes(const uint8_t *data, size_t size)
{
	Elf64_Phdr segment = { .p_filesz = size, .p_align = size % 16 };
	struct stats_binary binary = {};

	build_id_find(&binary, &segment, (const char *)data);
	assert(binary.build_id_size <= sizeof(binary.build_id));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *room =
		calloc(1, STATS_STACKS_AT +
				  (MAX_STEPS + 2) * sizeof(struct stack_site));
	size_t count = 0, used, file_size;
	char *text, *file;

	while (count < MAX_STEPS && 4 * count + 4 <= size &&
	       data[4 * count] != 255)
		count++;
	used = MIN(size, 4 * count + 1);
	text = strndup((const char *)data + used, size - used);
	file_size = build(room, data, count, text);
	file = exact_copy((uint8_t *)room, file_size);
	show(file, file_size, text, size % NR_MOMENTS);
	free(short_name(text));
	read_notes(data, size);
	free(file);
	free(text);
	free(room);
	return 0;
}

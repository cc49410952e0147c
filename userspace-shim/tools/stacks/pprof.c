// SPDX-License-Identifier: GPL-2.0 OR MIT
/* ashlar stat --pprof: the protocol buffer of pprof's profile.proto, uncompressed. */
#include <stdlib.h>
#include <string.h>

#include "../common/text.h"
#include "profile.h"

/* The numbers of the fields, a message to a line. */
// clang-format off
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING_TABLE,
	PERIOD_TYPE = 11, PERIOD, COMMENT };
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_FILE = 5, MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
// clang-format on

#define WIRE_BYTES 2

struct buffer {
	unsigned char *bytes;
	size_t size, room;
};

struct encoder {
	/* The profile, a message in it, and a message in that. */
	struct buffer top, message, inner;
	struct set strings, functions;
};

static void put_bytes(struct buffer *to, const void *bytes, size_t size)
{
	if (!size)
		return;
	if (size > to->room - to->size) {
		to->room = 2 * (to->size + size);
		to->bytes = resize_array(to->bytes, to->room, 1);
	}
	memcpy(to->bytes + to->size, bytes, size);
	to->size += size;
}

static void put_varint(struct buffer *to, uint64_t value)
{
	unsigned char bytes[10];
	size_t size = 0;

	for (; value > 0x7f; value >>= 7)
		bytes[size++] = value | 0x80;
	bytes[size++] = value;
	put_bytes(to, bytes, size);
}

static void put_number(struct buffer *to, int field, uint64_t value)
{
	put_varint(to, field << 3);
	put_varint(to, value);
}

static void put_field(struct buffer *to, int field, const void *bytes,
		      size_t size)
{
	put_varint(to, field << 3 | WIRE_BYTES);
	put_varint(to, size);
	put_bytes(to, bytes, size);
}

/* Empties @from for the next. */
static void put_message(struct buffer *to, int field, struct buffer *from)
{
	put_field(to, field, from->bytes, from->size);
	from->size = 0;
}

static void put_string(struct encoder *e, struct buffer *to, int field,
		       const char *text)
{
	put_number(to, field, set_index(set_string(&e->strings, text)));
}

static void put_type(struct encoder *e, int field, const char *type)
{
	put_string(e, &e->message, VALUE_TYPE, type);
	put_string(e, &e->message, VALUE_UNIT, "bytes");
	put_message(&e->top, field, &e->message);
}

static void put_samples(struct encoder *e, const struct tree *tree)
{
	for (uint32_t i = 1; i < tree->count; i++) {
		if (!tree->nodes[i].bytes)
			continue;
		for (uint32_t n = i; n; n = tree->nodes[n].parent)
			put_varint(&e->inner, tree->nodes[n].label + 1);
		put_message(&e->message, SAMPLE_LOCATIONS, &e->inner);
		put_number(&e->message, SAMPLE_VALUE, tree->nodes[i].bytes);
		put_message(&e->top, SAMPLE, &e->message);
	}
}

/* It claims all names, or pprof would look for them in a file that has changed. */
static void put_mapping(struct encoder *e, const struct binary *binary)
{
	put_number(&e->message, MAPPING_ID, set_index(binary) + 1);
	put_number(&e->message, MAPPING_LIMIT, 1ULL << FRAME_ADDRESS_BITS);
	put_string(e, &e->message, MAPPING_FILE, binary->path);
	put_string(e, &e->message, MAPPING_BUILD_ID, binary->build_id);
	for (int has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_INLINES; has++)
		put_number(&e->message, has, true);
	put_message(&e->top, MAPPING, &e->message);
}

static void put_location(struct encoder *e, const struct location *location)
{
	put_number(&e->message, LOCATION_ID, set_index(location) + 1);
	if (location->binary)
		put_number(&e->message, LOCATION_MAPPING,
			   set_index(location->binary) + 1);
	put_number(&e->message, LOCATION_ADDRESS, location->address);
	for (uint32_t i = 0; i < location->nr_lines; i++) {
		const struct line *line = &location->lines[i];
		const struct line *function =
			set_find(&e->functions, line,
				 offsetof(struct line, number), sizeof(*line));

		put_number(&e->inner, LINE_FUNCTION, set_index(function) + 1);
		put_number(&e->inner, LINE_NUMBER, line->number);
		put_message(&e->message, LOCATION_LINE, &e->inner);
	}
	put_message(&e->top, LOCATION, &e->message);
}

/* With the same system name, pprof shortens a name as its user asks. */
static void put_function(struct encoder *e, const struct line *function)
{
	put_number(&e->message, FUNCTION_ID, set_index(function) + 1);
	put_string(e, &e->message, FUNCTION_NAME, function->function);
	put_string(e, &e->message, FUNCTION_SYSTEM_NAME, function->function);
	put_string(e, &e->message, FUNCTION_FILE, function->file);
	put_message(&e->top, FUNCTION, &e->message);
}

/* They have to be UTF-8, and pprof prints them as they are. */
static void put_strings(struct encoder *e)
{
	for (uint32_t i = 0; i < e->strings.count; i++) {
		char *text = text_visible(e->strings.entries[i]);

		put_field(&e->top, STRING_TABLE, text, strlen(text));
		free(text);
	}
}

void write_pprof(FILE *out, const struct profile *profile)
{
	struct encoder e = {};

	set_string(&e.strings, "");
	put_type(&e, SAMPLE_TYPE, moments[profile->at].pprof_type);
	put_type(&e, PERIOD_TYPE, "space");
	put_number(&e.top, PERIOD, profile->interval);
	put_samples(&e, &profile->tree);
	for (uint32_t i = 0; i < profile->binaries.count; i++)
		put_mapping(&e, profile->binaries.entries[i]);
	for (uint32_t i = 0; i < profile->locations.count; i++)
		put_location(&e, profile->locations.entries[i]);
	for (uint32_t i = 0; i < e.functions.count; i++)
		put_function(&e, e.functions.entries[i]);
	for (uint32_t i = 0; i < profile->notes.count; i++)
		put_string(&e, &e.top, COMMENT, profile->notes.entries[i]);
	put_strings(&e);
	fwrite(e.top.bytes, 1, e.top.size, out);

	free(e.top.bytes);
	free(e.message.bytes);
	free(e.inner.bytes);
	set_free(&e.strings);
	set_free(&e.functions);
}

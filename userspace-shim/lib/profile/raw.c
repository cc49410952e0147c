// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Parsing and rearranging raw profiles. Nothing here knows of files. */
#include <errno.h>
#include <stddef.h>

#include "raw.h"

#define RAW_VTABLE_SIZE 24

/* The words that version 10 lacks. */
#define UNIFORM_START offsetof(struct raw_header, nr_uniform_counters)
#define UNIFORM_END offsetof(struct raw_header, names_size)
#define AFTER_UNIFORM (sizeof(struct raw_header) - UNIFORM_END)

/*
 * The end of a function record. Before it come two hashes and the distances to
 * the function's counters and bitmap, which are the same in every run.
 */
struct raw_function {
	uint64_t address;
	uint64_t values_address;
	uint32_t nr_counters;
	uint16_t nr_value_sites[RAW_VALUE_KINDS];
	uint32_t bitmap_size;
};

/* One for each function that has value sites, followed by its kinds. */
struct raw_values {
	uint32_t size;
	uint32_t nr_kinds;
};

/* Followed by a byte a site, padding, and that many (value, count) pairs. */
struct raw_value_kind {
	uint32_t kind;
	uint32_t nr_sites;
};

_Static_assert(sizeof(struct raw_header) == 152, "raw format 11");
_Static_assert(sizeof(struct raw_function) == 32, "raw formats 10 and 11");

static bool has_uniform_counters(uint64_t version)
{
	return raw_format(version) >= 11;
}

size_t ashlar_raw_header_size(uint64_t version)
{
	return AFTER_UNIFORM +
	       (has_uniform_counters(version) ? UNIFORM_END : UNIFORM_START);
}

size_t ashlar_raw_write_header(void *out, const struct raw_header *header)
{
	size_t front = ashlar_raw_header_size(header->version) - AFTER_UNIFORM;

	memcpy(out, header, front);
	memcpy((char *)out + front, (const char *)header + UNIFORM_END,
	       AFTER_UNIFORM);
	return front + AFTER_UNIFORM;
}

static bool read_header(struct raw_header *header, const char *bytes,
			size_t room)
{
	size_t front;

	if (room < UNIFORM_START)
		return false;
	*header = (struct raw_header){};
	memcpy(header, bytes, UNIFORM_START);
	front = ashlar_raw_header_size(header->version) - AFTER_UNIFORM;
	if (header->magic != RAW_MAGIC ||
	    !raw_format_is_known(header->version) ||
	    room < front + AFTER_UNIFORM)
		return false;
	memcpy(header, bytes, front);
	memcpy((char *)header + UNIFORM_END, bytes + front, AFTER_UNIFORM);
	return true;
}

static const char *binary_ids(const struct raw_part *part)
{
	return part->file + part->functions - part->header.binary_ids_size;
}

static size_t record_size(const struct raw_part *part)
{
	return has_uniform_counters(part->header.version) ? 72 : 64;
}

static const char *function_record(const struct raw_part *part, size_t index)
{
	return part->file + part->functions + index * record_size(part);
}

static const struct raw_function *function(const struct raw_part *part,
					   size_t index)
{
	return (const struct raw_function *)function_record(part, index + 1) -
	       1;
}

static bool has_byte_counters(const struct raw_part *part)
{
	return part->header.version & RAW_BYTE_COUNTERS;
}

/* Moves *@at past an array; an overflow sticks at SIZE_MAX. */
static size_t skip(size_t *at, uint64_t count, size_t each)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, each, &bytes) ||
	    __builtin_add_overflow(*at, bytes, at))
		*at = SIZE_MAX;
	return *at;
}

/* Finds all but the end of the part at @at. */
static bool locate(char *file, size_t size, size_t at, struct raw_part *part)
{
	const struct raw_header *h = &part->header;

	if (!read_header(&part->header, file + at, size - at))
		return false;

	part->file = file;
	part->start = at;
	at += ashlar_raw_header_size(h->version);
	part->functions = skip(&at, h->binary_ids_size, 1);
	skip(&at, h->nr_functions, record_size(part));
	part->counters = skip(&at, h->pad_before_counters, 1);
	skip(&at, h->nr_counters, has_byte_counters(part) ? 1 : 8);
	part->counters_size = at - part->counters;
	part->bitmap = skip(&at, h->pad_after_counters, 1);
	skip(&at, h->bitmap_size, 1);
	part->rest = skip(&at, h->pad_after_bitmap, 1);
	skip(&at, h->nr_uniform_counters, 8);
	skip(&at, h->pad_after_uniform_counters, 1);
	skip(&at, h->names_size, 1);
	skip(&at, -h->names_size % 8, 1);
	skip(&at, h->nr_vtables, RAW_VTABLE_SIZE);
	skip(&at, h->vtable_names_size, 1);
	part->values = skip(&at, -h->vtable_names_size % 8, 1);
	return at <= size && !((part->functions | part->counters | at) % 8);
}

static struct raw_values empty_values(const struct raw_function *f)
{
	struct raw_values values = { .size = sizeof(values) };

	for (int kind = 0; kind < RAW_VALUE_KINDS; kind++) {
		if (!f->nr_value_sites[kind])
			continue;
		values.nr_kinds++;
		values.size += sizeof(struct raw_value_kind) +
			       round_up(f->nr_value_sites[kind], 8);
	}
	return values;
}

/*
 * Returns the size of the value records of @f, or 0 if they are damaged. The
 * stock merge trusts every field, so each is checked here.
 */
static size_t check_values(const struct raw_function *f, const char *bytes,
			   size_t room)
{
	const struct raw_values *values = (const void *)bytes;
	size_t at = sizeof(*values);

	if (room < at || values->nr_kinds != empty_values(f).nr_kinds)
		return 0;
	for (unsigned int kind = 0; kind < RAW_VALUE_KINDS; kind++) {
		const struct raw_value_kind *record;
		size_t sites = f->nr_value_sites[kind];
		const uint8_t *pairs;

		if (!sites)
			continue;
		if (at + sizeof(*record) + sites > room)
			return 0;
		record = (const void *)(bytes + at);
		if (record->kind != kind || record->nr_sites != sites)
			return 0;
		pairs = (const uint8_t *)(record + 1);
		at += sizeof(*record) + round_up(sites, 8);
		while (sites--)
			at += 2 * sizeof(uint64_t) * pairs[sites];
	}
	return at <= room && at == values->size ? at : 0;
}

int ashlar_raw_next(char *file, size_t size, struct raw_part *part)
{
	size_t at = part->end;

	/* Readers know a file by its first word, so zeroes cannot lead. */
	while (at && at < size && !file[at])
		at++;
	if (at >= size)
		return 0;
	if (at % 8 || !locate(file, size, at, part))
		return -EINVAL;

	at = part->values;
	for (size_t i = 0; i < part->header.nr_functions; i++) {
		size_t len;

		if (!empty_values(function(part, i)).nr_kinds)
			continue;
		len = check_values(function(part, i), file + at, size - at);
		if (!len)
			return -EINVAL;
		at += len;
	}
	part->end = at;
	return 1;
}

void ashlar_raw_add_empty_values(struct buffer *image, size_t start)
{
	struct raw_part part;

	if (image->failed || !locate(image->bytes, image->size, start, &part))
		return;
	for (size_t i = 0; i < part.header.nr_functions; i++) {
		struct raw_values values;
		struct raw_function f;

		part.file = image->bytes; /* it moves as it grows */
		f = *function(&part, i);
		values = empty_values(&f);
		if (!values.nr_kinds)
			continue;
		buffer_add(image, &values, sizeof(values));
		for (int kind = 0; kind < RAW_VALUE_KINDS; kind++) {
			struct raw_value_kind record = {
				.kind = kind,
				.nr_sites = f.nr_value_sites[kind],
			};

			if (!record.nr_sites)
				continue;
			buffer_add(image, &record, sizeof(record));
			buffer_add(image, NULL, round_up(record.nr_sites, 8));
		}
	}
}

void ashlar_raw_copy(struct buffer *out, const struct raw_part *part,
		     size_t page_size, size_t offset)
{
	struct raw_header h = part->header;
	size_t records =
		function_record(part, h.nr_functions) - binary_ids(part);
	size_t unit = page_size ?: 8;
	char header[sizeof(h)];

	/* Never 0 in a paged part: that is how one is recognised. */
	offset += out->size + ashlar_raw_header_size(h.version) + records;
	h.pad_before_counters = page_size ? page_size - offset % page_size : 0;
	h.pad_after_counters = -part->counters_size % unit;
	h.pad_after_bitmap = -h.bitmap_size % unit;

	buffer_add(out, header, ashlar_raw_write_header(header, &h));
	buffer_add(out, binary_ids(part), records);
	buffer_add(out, NULL, h.pad_before_counters);
	buffer_add(out, part->file + part->counters, part->counters_size);
	buffer_add(out, NULL, h.pad_after_counters);
	buffer_add(out, part->file + part->bitmap, h.bitmap_size);
	buffer_add(out, NULL, h.pad_after_bitmap);
	buffer_add(out, part->file + part->rest, part->end - part->rest);
}

bool ashlar_raw_same_module(const struct raw_part *a, const struct raw_part *b)
{
	const struct raw_header *x = &a->header, *y = &b->header;

	if (x->version != y->version || x->nr_functions != y->nr_functions ||
	    x->nr_counters != y->nr_counters ||
	    x->bitmap_size != y->bitmap_size ||
	    x->counters_delta != y->counters_delta ||
	    x->binary_ids_size != y->binary_ids_size ||
	    memcmp(binary_ids(a), binary_ids(b), x->binary_ids_size))
		return false;
	for (size_t i = 0; i < x->nr_functions; i++)
		if (memcmp(function_record(a, i), function_record(b, i),
			   record_size(a) - sizeof(struct raw_function)))
			return false;
	return true;
}

static bool filled_with(const char *bytes, size_t len, char value)
{
	return !len || (*bytes == value && !memcmp(bytes, bytes + 1, len - 1));
}

bool ashlar_raw_is_blank(const struct raw_part *part)
{
	return filled_with(part->file + part->counters, part->counters_size,
			   raw_unreached(part->header.version)) &&
	       filled_with(part->file + part->bitmap, part->header.bitmap_size,
			   0);
}

void ashlar_raw_blank(const struct raw_part *part)
{
	memset(part->file + part->counters, raw_unreached(part->header.version),
	       part->counters_size);
	memset(part->file + part->bitmap, 0, part->header.bitmap_size);
}

void ashlar_raw_add(const struct raw_part *to, const struct raw_part *from)
{
	const char *more = from->file + from->counters;
	char *sum = to->file + to->counters;

	for (size_t i = 0; i < to->header.nr_counters; i++) {
		if (has_byte_counters(to))
			sum[i] &= more[i];
		else
			((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
	}
	for (size_t i = 0; i < to->header.bitmap_size; i++)
		to->file[to->bitmap + i] |= from->file[from->bitmap + i];
}

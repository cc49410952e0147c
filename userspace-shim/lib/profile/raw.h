/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * LLVM's raw profile format, versions 10 and 11, as bytes in memory.
 *
 * A file is a run of parts, each the whole profile of one module, with any
 * number of zero words between them. Readers add the parts up. A part is:
 *
 *	header, binary ids, function records, (padding,) counters, (padding,)
 *	MC/DC bitmap, (padding,) names, vtables, vtable names, value records
 *
 * Version 11 adds "uniform" counters, which only GPU code has, before the names:
 * three words in the header, and one in each function record.
 *
 * The stock runtime writes "packed" parts. A "paged" part uses the paddings
 * to give the counters and the bitmap pages of their own. A "cover" has no
 * functions and hides what lies in its padding.
 */
#ifndef ASHLAR_PROFILE_RAW_H
#define ASHLAR_PROFILE_RAW_H

#include <stdint.h>

#include "buffer.h"

#define RAW_MAGIC 0xff6c70726f667281ULL
#define RAW_VALUE_KINDS 3

/* The upper half of the version word says which variant was compiled. */
#define RAW_BYTE_COUNTERS (1ULL << 60)
#define RAW_TEMPORAL (1ULL << 63)

/* As in version 11. */
struct raw_header {
	uint64_t magic;
	uint64_t version;
	uint64_t binary_ids_size;
	uint64_t nr_functions;
	uint64_t pad_before_counters;
	uint64_t nr_counters;
	uint64_t pad_after_counters;
	uint64_t bitmap_size;
	uint64_t pad_after_bitmap;
	uint64_t nr_uniform_counters;
	uint64_t pad_after_uniform_counters;
	uint64_t uniform_counters_delta;
	uint64_t names_size;
	uint64_t counters_delta;
	uint64_t bitmap_delta;
	uint64_t names_delta;
	uint64_t nr_vtables;
	uint64_t vtable_names_size;
	uint64_t last_value_kind;
};

/* Where the pieces of a part are, as offsets into @file. */
struct raw_part {
	char *file;
	struct raw_header header;
	size_t start;
	size_t functions;
	size_t counters;
	size_t counters_size;
	size_t bitmap;
	size_t rest; /* all that follows the bitmap's padding */
	size_t values;
	size_t end;
};

static inline size_t round_up(size_t n, size_t power_of_two)
{
	return (n + power_of_two - 1) & ~(power_of_two - 1);
}

static inline uint32_t raw_format(uint64_t version)
{
	return (uint32_t)version;
}

static inline bool raw_format_is_known(uint64_t version)
{
	return raw_format(version) == 10 || raw_format(version) == 11;
}

/* A one-byte counter starts with all bits set and is cleared when reached. */
static inline char raw_unreached(uint64_t version)
{
	return version & RAW_BYTE_COUNTERS ? -1 : 0;
}

static inline bool raw_is_cover(const struct raw_part *part)
{
	return !part->header.nr_functions && !part->header.nr_counters;
}

static inline bool raw_is_paged(const struct raw_part *part)
{
	return part->header.nr_functions && part->header.pad_before_counters;
}

size_t ashlar_raw_header_size(uint64_t version);

/* Writes @header as its version has it, and returns the size. */
size_t ashlar_raw_write_header(void *out, const struct raw_header *header);

/*
 * Steps to the part after @part, which starts out as zeroes. @file is aligned
 * to 8 and may hold anything. Returns 1, 0 at the end, or -EINVAL.
 */
int ashlar_raw_next(char *file, size_t size, struct raw_part *part);

/* Makes the last part of @image, which has no value records yet, readable. */
void ashlar_raw_add_empty_values(struct buffer *image, size_t start);

/*
 * Appends a copy of @part: packed if @page_size is 0, otherwise paged for a
 * file in which @out will start at @offset.
 */
void ashlar_raw_copy(struct buffer *out, const struct raw_part *part,
		     size_t page_size, size_t offset);

/* Whether the same counter of both parts stands for the same code. */
bool ashlar_raw_same_module(const struct raw_part *a, const struct raw_part *b);

bool ashlar_raw_is_blank(const struct raw_part *part);
void ashlar_raw_blank(const struct raw_part *part);

/* Adds the counts of @from to @to, which is of the same module. */
void ashlar_raw_add(const struct raw_part *to, const struct raw_part *from);

#endif /* ASHLAR_PROFILE_RAW_H */

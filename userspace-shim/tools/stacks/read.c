// SPDX-License-Identifier: GPL-2.0 OR MIT
/* From the bytes of a statistics file to a profile. A copy is checked, then used. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <core/sample/stack_table.h>

#include "../../lib/format/build-id.h"
#include "../common/text.h"
#include "profile.h"

/* Records of the table start at multiples of this. */
#define UNIT sizeof(struct stack_node)

/* More than the library writes. */
#define MAX_DEPTH 1024

/* Which kinds of loss a stack has. */
enum {
	TOO_DEEP = 1,
	NOT_UNWOUND = 2,
	UNKNOWN_CODE = 4,
};

struct record {
	uint32_t node; /* in the profile, once it is there */
	uint16_t depth; /* 0 unless a frame starts here */
	uint8_t losses;
};

struct reader {
	struct profile *profile;
	char *list;
	size_t list_size;
	struct stack_table *table;
	struct record *records; /* by offset; the first stands for the program */
	bool listed[STATS_BINARIES_SIZE / 8];
};

static const struct stack_site *site_at(const struct reader *r, size_t offset)
{
	return (const void *)((char *)r->table + offset);
}

static const struct stack_node *node_at(const struct reader *r, size_t offset)
{
	return (const void *)((char *)r->table + offset);
}

static size_t record_size(const struct stack_node *node)
{
	return node->frame ? sizeof(*node) : sizeof(struct stack_site);
}

static uint64_t bytes_of(const struct reader *r, const struct stack_site *site)
{
	if (r->profile->at == AT_PEAK)
		return site_at_peak(r->table, site);
	return r->profile->at == AT_END ? site->live : site->allocated;
}

/* A frame is added after its binary, so the table is copied first. */
static int copy_stacks(struct reader *r, const char *file, size_t size)
{
	const struct stats_binaries *list;
	const struct stack_table *table;
	uint64_t end;

	if (size < STATS_STACKS_AT + sizeof(*table))
		return -ENODATA;
	list = (const void *)(file + STATS_BINARIES_AT);
	table = (const void *)(file + STATS_STACKS_AT);
	/* Pairs with the release in find_record(). */
	end = __atomic_load_n(&table->end, __ATOMIC_ACQUIRE);
	if (end < sizeof(*table) || end > UINT32_MAX || end % UNIT)
		return -EBADMSG;
	if (end > size - STATS_STACKS_AT)
		return -ENODATA;
	r->table = copy_of(table, end);
	r->table->end = end;
	r->records = zeroed_array(end / UNIT, sizeof(*r->records));

	/* Pairs with the release in append_record(). */
	r->list_size = __atomic_load_n(&list->end, __ATOMIC_ACQUIRE);
	if (r->list_size > STATS_BINARIES_SIZE)
		return -EBADMSG;
	r->list = copy_of(list, r->list_size);
	return 0;
}

static bool check_binaries(struct reader *r)
{
	size_t at = sizeof(struct stats_binaries);

	while (at < r->list_size) {
		const struct stats_binary *binary = (void *)(r->list + at);
		size_t left = r->list_size - at;

		if (left <= sizeof(*binary) || binary->size > left ||
		    binary->size <= sizeof(*binary) || binary->size % 8 ||
		    binary->build_id_size > sizeof(binary->build_id) ||
		    !memchr(binary->path, 0, binary->size - sizeof(*binary)))
			return false;
		r->listed[at / 8] = true;
		at += binary->size;
	}
	return true;
}

static const char *label_of(uint64_t frame)
{
	switch (frame) {
	case FRAME_CUT:
		return "[too deep]";
	case FRAME_DROPPED:
		return "[dropped]";
	case FRAME_NOT_UNWOUND:
		return "[not unwound]";
	default:
		return NULL;
	}
}

static bool frame_is_sound(const struct reader *r, uint64_t frame)
{
	size_t binary = frame_binary(frame);

	return !binary || label_of(frame) ||
	       (binary < STATS_BINARIES_SIZE && r->listed[binary / 8]);
}

static uint8_t loss_in(uint64_t frame)
{
	if (frame == FRAME_CUT)
		return TOO_DEEP;
	if (frame == FRAME_NOT_UNWOUND)
		return NOT_UNWOUND;
	return frame_binary(frame) == 0 ? UNKNOWN_CODE : 0;
}

static bool check_table(struct reader *r)
{
	uint64_t room = INT64_MAX - r->profile->bytes;
	size_t at = sizeof(*r->table);

	for (; at < r->table->end; at += record_size(node_at(r, at))) {
		const struct stack_node *node = node_at(r, at);
		const struct record *parent;

		if (record_size(node) > r->table->end - at ||
		    node->parent >= at || node->parent % UNIT)
			return false;
		parent = &r->records[node->parent / UNIT];
		if (node->parent && !parent->depth)
			return false;
		if (!node->frame) {
			if (!node->parent || bytes_of(r, site_at(r, at)) > room)
				return false;
			room -= bytes_of(r, site_at(r, at));
			continue;
		}
		if (parent->depth == MAX_DEPTH ||
		    !frame_is_sound(r, node->frame))
			return false;
		r->records[at / UNIT] = (struct record){
			.depth = parent->depth + 1,
			.losses = parent->losses | loss_in(node->frame),
		};
	}
	return true;
}

static struct binary *find_binary(struct profile *profile,
				  const struct stats_binary *record)
{
	struct binary key = { .path = set_string(&profile->strings,
						 record->path) };

	build_id_spell(record, key.build_id);
	if (!record->build_id_size) {
		key.file_size = record->file_size;
		key.modified = record->modified;
	}
	return set_find(&profile->binaries, &key,
			offsetof(struct binary, trouble), sizeof(key));
}

static uint32_t add_location(struct profile *profile, uint32_t parent,
			     const struct location *key)
{
	const struct location *location =
		set_find(&profile->locations, key,
			 offsetof(struct location, lines), sizeof(*key));

	return tree_child(&profile->tree, parent, set_index(location));
}

static uint32_t add_label(struct profile *profile, uint32_t parent,
			  const char *label)
{
	struct location key = { .label = set_string(&profile->strings, label) };

	return add_location(profile, parent, &key);
}

/* Only the frames of stacks that have bytes are added, and so symbolized. */
static uint32_t add_frames(struct reader *r, struct binary **binaries,
			   uint32_t offset)
{
	const struct stack_node *node = node_at(r, offset);
	struct record *record = &r->records[offset / UNIT];
	struct location key = {};
	uint32_t parent;
	size_t binary;

	if (record->node)
		return record->node;
	parent = add_frames(r, binaries, node->parent);
	if (label_of(node->frame)) {
		record->node =
			add_label(r->profile, parent, label_of(node->frame));
		return record->node;
	}
	binary = frame_binary(node->frame);
	if (binary && !binaries[binary / 8])
		binaries[binary / 8] =
			find_binary(r->profile, (void *)(r->list + binary));
	key.binary = binaries[binary / 8];
	key.address = frame_address(node->frame);
	record->node = add_location(r->profile, parent, &key);
	return record->node;
}

static void count_bytes(struct profile *profile, uint32_t node, uint8_t losses,
			uint64_t bytes)
{
	profile->tree.nodes[node].bytes += bytes;
	profile->bytes += bytes;
	profile->losses.too_deep += losses & TOO_DEEP ? bytes : 0;
	profile->losses.not_unwound += losses & NOT_UNWOUND ? bytes : 0;
	profile->losses.unknown_code += losses & UNKNOWN_CODE ? bytes : 0;
}

static void add_sites(struct reader *r, const char *program)
{
	struct binary **binaries =
		zeroed_array(r->list_size / 8, sizeof(*binaries));
	size_t at = sizeof(*r->table);

	for (; at < r->table->end; at += record_size(node_at(r, at))) {
		const struct stack_node *node = node_at(r, at);

		if (node->frame || !bytes_of(r, site_at(r, at)))
			continue;
		if (!r->records->node)
			r->records->node = add_label(r->profile, 0, program);
		count_bytes(r->profile, add_frames(r, binaries, node->parent),
			    r->records[node->parent / UNIT].losses,
			    bytes_of(r, site_at(r, at)));
	}
	free(binaries);
}

static int add_stacks(struct profile *profile, const struct stats_file *file,
		      size_t size, const char *program)
{
	struct reader r = { .profile = profile };
	int error = copy_stacks(&r, (const char *)file, size);

	if (!error && !(check_binaries(&r) && check_table(&r)))
		error = -EBADMSG;
	if (!error) {
		add_sites(&r, program);
		profile->nr_samples += r.table->samples;
		profile->losses.dropped += r.table->dropped;
		if (r.table->dropped && file->stacks_error)
			profile->losses.error = file->stacks_error;
	}
	free(r.list);
	free(r.table);
	free(r.records);
	return error;
}

int profile_add(struct profile *profile, const void *bytes, size_t size,
		const char *program)
{
	const struct stats_file *file = bytes;
	int error;

	if (size < sizeof(*file) || file->version < 2 || !file->interval) {
		profile->nr_not_sampling++;
		return 0;
	}
	/* Pairs with the release in move_to_file(). */
	if (__atomic_load_n(&file->has_stacks, __ATOMIC_ACQUIRE)) {
		error = add_stacks(profile, file, size, program);
		if (error)
			return error;
	} else if (file->stacks_error) {
		profile->losses.files_without_room++;
		profile->losses.error = file->stacks_error;
	}
	profile->nr_processes++;
	profile->interval = MAX(profile->interval, file->interval);
	/* Less would seldom have been sampled anyway. */
	if (file->unsampled >= file->interval)
		profile->losses.unsampled += file->unsampled;
	return 0;
}

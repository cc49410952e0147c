// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A binary is known by what it is, and not by where it is. So nothing goes stale
 * when a library is unloaded and another takes its place.
 */
#include <limits.h>
#include <linux/align.h>
#include <linux/atomic.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../format/build-id.h"
#include "../kernel/os/os.h"
#include "binaries.h"
#include "lines.h"
#include "loaded.h"

/* For a line of /proc/self/maps. A thread's stack may have no room for it. */
#define LINE_SIZE (2 * PATH_MAX)

DEFINE_SPINLOCK(binaries_lock);

struct mapping {
	uintptr_t address;
	char *path;
};

/* FNV-1a */
static u64 hash_bytes(u64 hash, const void *bytes, size_t size)
{
	for (const unsigned char *byte = bytes; size--; byte++)
		hash = (hash ^ *byte) * 0x100000001b3;
	return hash;
}

static bool is_loaded(const struct loaded *object, const Elf64_Phdr *part)
{
	for (size_t i = 0; i < object->nr_segments; i++) {
		const Elf64_Phdr *load = &object->segments[i];

		if (load->p_type == PT_LOAD && load->p_vaddr <= part->p_vaddr &&
		    part->p_vaddr + part->p_filesz <=
			    load->p_vaddr + load->p_filesz)
			return true;
	}
	return false;
}

static void identify(struct stats_binary *binary, const struct loaded *object)
{
	const Elf64_Phdr *segment = object->segments;
	u64 key = hash_bytes(1, object->name, strlen(object->name));

	for (size_t i = 0; i < object->nr_segments; i++, segment++)
		if (segment->p_type == PT_NOTE && is_loaded(object, segment))
			build_id_find(binary, segment,
				      (char *)object->bias + segment->p_vaddr);
	if (binary->build_id_size)
		binary->key = hash_bytes(key, binary->build_id,
					 binary->build_id_size);
	else
		binary->key =
			hash_bytes(key, object->segments,
				   object->nr_segments * sizeof(*segment));
}

/* The kernel writes a newline so, and marks a file that has lost its name. */
static void restore_path(char *path)
{
	static const char newline[] = "\\012", deleted[] = " (deleted)";
	char *at;

	for (at = path; (at = strstr(at, newline));) {
		*at++ = '\n';
		memmove(at, at + 3, strlen(at + 3) + 1);
	}
	at = strrchr(path, ' ');
	if (at && !strcmp(at, deleted))
		*at = '\0';
}

static bool parse_mapping(char *line, void *context)
{
	struct mapping *mapping = context;
	uintptr_t start = strtoul(line, &line, 16);
	uintptr_t end = strtoul(line + 1, &line, 16);

	if (mapping->address < start || mapping->address >= end)
		return false;
	mapping->path = strchr(line, '/');
	return true;
}

/* The process may have changed directory since it used a relative name. */
static const char *find_path(const struct loaded *object, char *line)
{
	struct mapping mapping = { .address = object->start };

	if (*object->name != '/' && line)
		lines_search("/proc/thread-self/maps", line, LINE_SIZE,
			     parse_mapping, &mapping);
	if (!mapping.path)
		return object->name;
	restore_path(mapping.path);
	return mapping.path;
}

static u64 find_record(const struct stats_binaries *list, u64 key)
{
	/* Pairs with the release in append_record(). */
	u64 end = smp_load_acquire(&list->end);
	const struct stats_binary *record;

	for (u64 offset = sizeof(*list); offset < end; offset += record->size) {
		record = (const void *)list + offset;
		if (record->key == key)
			return offset;
	}
	return 0;
}

static u64 append_record(struct stats_binaries *list,
			 struct stats_binary *binary, const char *path)
{
	size_t length = strlen(path);
	u64 offset = list->end;
	struct stats_binary *record = (void *)list + offset;

	binary->size = ALIGN(sizeof(*binary) + length + 1, 8);
	if (offset + binary->size > STATS_BINARIES_SIZE)
		return 0;
	*record = *binary;
	memcpy(record->path, path, length + 1);
	/* Pairs with the acquires in find_record() and in readers. */
	smp_store_release(&list->end, offset + binary->size);
	return offset;
}

/* Returns the offset of the object's record, or 0 if there is no room for one. */
static u64 record_of(struct stats_binaries *list, const struct loaded *object)
{
	struct stats_binary binary = {};
	const char *path;
	struct stat st;
	u64 offset;
	char *line;

	identify(&binary, object);
	offset = find_record(list, binary.key);
	if (offset)
		return offset;
	line = os_map(NULL, LINE_SIZE);
	path = find_path(object, line);
	if (!stat(path, &st)) {
		binary.file_size = st.st_size;
		binary.modified = stats_time(&st.st_mtim);
	}
	spin_lock(&binaries_lock);
	offset = find_record(list, binary.key) ?:
			 append_record(list, &binary, path);
	spin_unlock(&binaries_lock);
	if (line)
		os_unmap(line, LINE_SIZE);
	return offset;
}

void binaries_locate(struct stats_binaries *list, u64 *frames,
		     unsigned int depth)
{
	struct loaded object = {};
	u64 record = 0;

	for (u64 *frame = frames; frame < frames + depth; frame++) {
		if (!record || *frame - object.start >= object.size)
			record = ashlar_loaded_find(*frame, &object) ?
					 record_of(list, &object) :
					 0;
		*frame = stats_frame(record,
				     record ? *frame - object.bias : *frame);
	}
}

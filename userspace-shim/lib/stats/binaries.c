// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A binary is known by what it is, and not by where it is. So nothing goes stale
 * when a library is unloaded and another takes its place.
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/align.h>
#include <linux/atomic.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../format/build-id.h"
#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/os/syscall.h"
#include "binaries.h"
#include "lines.h"
#include "peek.h"

/* For a line of /proc/self/maps. A thread's stack may have no room for it. */
#define LINE_SIZE (2 * PATH_MAX)

/* A build id is among the first notes of its segment. */
#define NOTES_SIZE 256

DEFINE_SPINLOCK(binaries_lock);
struct stats_binaries *binaries_list;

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

/* Copies the loader's name for @object, or as much of it as fits. */
static char *read_name(const struct loaded *object, char *name, size_t size)
{
	name[object->name ? peek_memory(name, object->name, size - 1) : 0] =
		'\0';
	return name;
}

/* Without a build id, the sizes of the segments tell builds apart. */
static void identify(struct stats_binary *binary, const struct loaded *object)
{
	char bytes[NOTES_SIZE];
	u64 key = hash_bytes(1, bytes,
			     strlen(read_name(object, bytes, sizeof(bytes))));
	Elf64_Phdr segment;

	for (unsigned int i = 0;
	     !binary->build_id_size && loaded_segment(object, i, &segment);
	     i++) {
		key = hash_bytes(key, &segment, sizeof(segment));
		if (segment.p_type != PT_NOTE)
			continue;
		segment.p_filesz =
			peek_memory(bytes, object->bias + segment.p_vaddr,
				    MIN(segment.p_filesz, sizeof(bytes)));
		build_id_find(binary, &segment, bytes);
	}
	binary->key = hash_bytes(key, binary->build_id, binary->build_id_size) |
		      1;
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

	if (*read_name(object, line, LINE_SIZE) == '/')
		return line;
	lines_search("/proc/thread-self/maps", line, LINE_SIZE, parse_mapping,
		     &mapping);
	if (!mapping.path)
		return read_name(object, line, LINE_SIZE);
	restore_path(mapping.path);
	return mapping.path;
}

static u64 find_record(const struct stats_binaries *list, u64 key)
{
	const struct stats_binary *record;

	for (u64 offset = sizeof(*list); offset < list->end;
	     offset += record->size) {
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
	/* Pairs with the acquire in ashlar stat's copy_stacks(). */
	smp_store_release(&list->end, offset + binary->size);
	return offset;
}

static u64 add_record(struct stats_binary *binary, const struct loaded *object)
{
	char *line = os_map(NULL, LINE_SIZE);
	const char *path;
	struct stat st;
	u64 offset;

	if (!line)
		return 0;
	path = find_path(object, line);
	if (!raw_syscall(SYS_newfstatat, AT_FDCWD, (long)path, (long)&st, 0, 0,
			 0)) {
		binary->file_size = st.st_size;
		binary->modified = stats_time(&st.st_mtim);
	}
	spin_lock(&binaries_lock);
	offset = find_record(binaries_list, binary->key) ?:
			 append_record(binaries_list, binary, path);
	spin_unlock(&binaries_lock);
	os_unmap(line, LINE_SIZE);
	return offset;
}

void binaries_add(struct loaded *object)
{
	struct stats_binary binary = {};
	u64 offset;

	/* Threads share a pinned object. Pairs with the release below. */
	if (smp_load_acquire(&object->key))
		return;
	identify(&binary, object);
	spin_lock(&binaries_lock);
	offset = find_record(binaries_list, binary.key);
	spin_unlock(&binaries_lock);
	WRITE_ONCE(object->record, offset ?: add_record(&binary, object));
	/* Pairs with the acquire above. */
	smp_store_release(&object->key, binary.key);
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finding a function's unwind table in the index, .eh_frame_hdr. gcc links a static
 * program without one. Then the first sample finds .eh_frame in the program's file,
 * and makes the index.
 */
#include <linux/atomic.h>
#include <pthread.h>
#include <string.h>

#include "../format/file-open.h"
#include "../../shim/kernel/os/os.h"
#include "cfi.h"
#include "eh-index.h"

/* The first bytes of an .eh_frame_hdr whose table is of struct eh_entry. */
#define INDEX_SIGNATURE "\x01\x1b\x03\x3b"

/* A description has at least its length, its CIE, its function and that one's size. */
#define SMALLEST_DESCRIPTION 16

/* Both count from a base address. */
struct eh_entry {
	int32_t function, description;
};

struct eh_index {
	uint32_t count;
	struct eh_entry entries[];
};

static bool read_section(int fd, const Elf64_Ehdr *file, size_t index,
			 Elf64_Shdr *section)
{
	return pread(fd, section, sizeof(*section),
		     file->e_shoff + index * sizeof(*section)) ==
	       sizeof(*section);
}

static bool find_eh_frame(int fd, Elf64_Shdr *section)
{
	char name[sizeof(".eh_frame")];
	Elf64_Shdr names;
	Elf64_Ehdr file;

	if (pread(fd, &file, sizeof(file), 0) != sizeof(file) ||
	    !read_section(fd, &file, file.e_shstrndx, &names))
		return false;
	for (size_t i = 0; i < file.e_shnum; i++)
		if (read_section(fd, &file, i, section) &&
		    pread(fd, name, sizeof(name),
			  names.sh_offset + section->sh_name) == sizeof(name) &&
		    !memcmp(name, ".eh_frame", sizeof(name)))
			return true;
	return false;
}

/* This is Shell's method, since qsort() may allocate. */
static void sort_entries(struct eh_entry *entries, uint32_t count)
{
	for (uint32_t gap = count; gap > 1;) {
		gap = gap / 3 + (gap != 3);
		for (uint32_t i = gap, at; i < count; i++) {
			struct eh_entry entry = entries[i];

			for (at = i; at >= gap && entries[at - gap].function >
							  entry.function;
			     at -= gap)
				entries[at] = entries[at - gap];
			entries[at] = entry;
		}
	}
}

static struct eh_index *make_index(const struct loaded *program, uintptr_t at,
				   size_t size)
{
	struct eh_index *index =
		os_map(NULL, sizeof(*index) + size / SMALLEST_DESCRIPTION *
						      sizeof(struct eh_entry));

	for (uintptr_t end = at + size;
	     index && at + SMALLEST_DESCRIPTION <= end;) {
		uint64_t length = *(const uint32_t *)at + 4ULL;
		uintptr_t function = length >= SMALLEST_DESCRIPTION ?
					     cfi_function(program, at) :
					     0;

		if (function)
			index->entries[index->count++] =
				(struct eh_entry){ function - program->start,
						   at - program->start };
		at += length;
	}
	if (index)
		sort_entries(index->entries, index->count);
	return index;
}

static struct eh_index *index_program(const struct loaded *program)
{
	uintptr_t start, end = program->start + program->size;
	Elf64_Shdr section;
	bool found;
	int state, fd;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	/* Emulators know only the first name, and it goes with the first thread. */
	fd = file_open(AT_FDCWD, "/proc/self/exe", O_RDONLY);
	if (fd < 0)
		fd = file_open(AT_FDCWD, "/proc/thread-self/exe", O_RDONLY);
	found = fd >= 0 && find_eh_frame(fd, &section);
	if (fd >= 0)
		close(fd);
	pthread_setcancelstate(state, NULL);
	if (!found)
		return NULL;
	start = program->bias + section.sh_addr;
	if (start < program->start || start > end ||
	    section.sh_size > end - start)
		return NULL;
	return make_index(program, start, section.sh_size);
}

/* Threads that take their first samples together each make one, and none waits. */
static const struct eh_entry *own_index(const struct loaded *program,
					uint32_t *count)
{
	static struct eh_index *made, none;
	/* Pairs with the release below. */
	struct eh_index *index = smp_load_acquire(&made);

	if (!index) {
		index = index_program(program) ?: &none;
		/* Pairs with the acquire above. */
		smp_store_release(&made, index);
	}
	*count = index->count;
	return index->entries;
}

uintptr_t eh_index_find(const struct loaded *object, uintptr_t address)
{
	uintptr_t base = object->frame_header, entries, found = 0;
	uint32_t header[3] = {}, low = 0, high = 0;

	if (base) {
		loaded_read(object, header, base, sizeof(header));
		entries = base + sizeof(header);
		high = memcmp(header, INDEX_SIGNATURE, 4) ? 0 : header[2];
	} else {
		base = object->start;
		entries = object->is_program ?
				  (uintptr_t)own_index(object, &high) :
				  0;
	}
	while (low < high) {
		uint32_t middle = low + (high - low) / 2;
		struct eh_entry entry = {};

		loaded_read(object, &entry, entries + middle * sizeof(entry),
			    sizeof(entry));
		if (base + entry.function > address) {
			high = middle;
		} else {
			found = base + entry.description;
			low = middle + 1;
		}
	}
	return found;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Finding the object that an address lies in, as a debugger does: in the loader's
 * list. The loader's own functions take a lock, on which a caller of malloc might
 * deadlock, or answer with an object that is half unloaded.
 *
 * dlopen() appends to the list, so all that precede the loader itself are there for
 * good. They are listed once and read directly. All others are read through the
 * kernel, and trusted only if their headers agree with the list.
 */
#include <errno.h>
#include <linux/compiler.h>
#include <linux/minmax.h>
#include <string.h>

#include "../../shim/kernel/os/os.h"
#include "loaded.h"
#include "peek.h"

#define MAX_PINNED 32
#define NR_HINTS 64

/* A list that is being changed may seem to have no end. */
#define MAX_OBJECTS 4096

/* The public start of struct link_map. */
struct list_entry {
	uintptr_t bias, name, dynamic, next;
};

static struct loaded_objects {
	uintptr_t last_pinned; /* its entry, or 0 in a static program */
	unsigned int nr_pinned;
	struct loaded pinned[MAX_PINNED];
	/* The entries in which some addresses were last found. */
	uintptr_t hints[NR_HINTS];
} *objects;

size_t loaded_read(const struct loaded *object, void *to, uintptr_t from,
		   size_t size)
{
	if (!object->pinned)
		return peek_memory(to, from, size);
	memcpy(to, (void *)from, size);
	return size;
}

bool loaded_segment(const struct loaded *object, unsigned int index,
		    Elf64_Phdr *segment)
{
	return index < object->nr_segments &&
	       loaded_read(object, segment,
			   object->segments + index * sizeof(*segment),
			   sizeof(*segment)) == sizeof(*segment);
}

/* Fills in what the segments say. Returns the address of the dynamic section, or 0. */
static uintptr_t measure(struct loaded *object, const Elf64_Phdr *segment)
{
	uintptr_t start = UINTPTR_MAX, end = 0, dynamic = 0;

	for (unsigned int i = 0; i < object->nr_segments; i++, segment++) {
		uintptr_t address = object->bias + segment->p_vaddr;

		if (segment->p_type == PT_LOAD) {
			start = min(start, address);
			end = max_t(uintptr_t, end, address + segment->p_memsz);
		} else if (segment->p_type == PT_GNU_EH_FRAME) {
			object->frame_header = address;
		} else if (segment->p_type == PT_DYNAMIC) {
			dynamic = address;
		}
	}
	object->start = start;
	object->size = end - min(start, end);
	return dynamic;
}

/* Linkers start a library at address 0, with its header and then its segments. */
static bool open_library(struct loaded *object, const struct list_entry *entry,
			 bool pinned)
{
	struct {
		Elf64_Ehdr header;
		Elf64_Phdr segments[16];
	} head;

	*object = (struct loaded){
		.bias = entry->bias,
		.name = entry->name,
		.segments = entry->bias + sizeof(head.header),
	};
	if (peek_memory(&head, entry->bias, sizeof(head)) != sizeof(head) ||
	    memcmp(head.header.e_ident, ELFMAG, SELFMAG) ||
	    head.header.e_phoff != sizeof(head.header))
		return false;
	object->nr_segments = min_t(unsigned int, head.header.e_phnum, 16);
	object->pinned = pinned;
	return measure(object, head.segments) == entry->dynamic;
}

static void pin_libraries(const struct r_debug *debug)
{
	const struct link_map *map = debug->r_map, *loader = map;

	objects->last_pinned = (uintptr_t)map;
	while (loader && loader->l_addr != debug->r_ldbase)
		loader = loader->l_next;
	while (loader && map != loader && objects->nr_pinned < MAX_PINNED) {
		map = map->l_next;
		objects->last_pinned = (uintptr_t)map;
		objects->nr_pinned +=
			open_library(&objects->pinned[objects->nr_pinned],
				     (const void *)map, true);
	}
}

/* The program comes first, and the loader's lock is held meanwhile. */
static int pin_program(struct dl_phdr_info *info, size_t size, void *unused)
{
	struct loaded *program = &objects->pinned[objects->nr_pinned++];
	const Elf64_Dyn *dynamic;

	*program = (struct loaded){
		.bias = info->dlpi_addr,
		.segments = (uintptr_t)info->dlpi_phdr,
		.nr_segments = info->dlpi_phnum,
		.pinned = true,
		.is_program = true,
	};
	dynamic = (void *)measure(program, info->dlpi_phdr);
	for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++)
		if (dynamic->d_tag == DT_DEBUG && dynamic->d_un.d_ptr)
			pin_libraries((void *)dynamic->d_un.d_ptr);
	return 1;
}

int loaded_init(void)
{
	objects = os_map(NULL, sizeof(*objects));
	if (!objects)
		return -ENOMEM;
	dl_iterate_phdr(pin_program, NULL);
	return 0;
}

static bool read_entry(uintptr_t at, struct list_entry *entry)
{
	return at && peek_memory(entry, at, sizeof(*entry)) == sizeof(*entry);
}

static bool entry_holds(uintptr_t at, uintptr_t address, struct loaded *object)
{
	struct list_entry entry;

	return read_entry(at, &entry) && open_library(object, &entry, false) &&
	       address - object->start < object->size;
}

/* The entry of the object that starts nearest below @address. */
static uintptr_t nearest_entry(uintptr_t address)
{
	uintptr_t at = objects->last_pinned, nearest = 0, start = 0;
	struct list_entry entry;

	for (int n = 0; n < MAX_OBJECTS && read_entry(at, &entry); n++) {
		if (entry.bias <= address && entry.bias > start) {
			start = entry.bias;
			nearest = at;
		}
		at = entry.next;
	}
	return nearest;
}

struct loaded *loaded_find(uintptr_t address, struct loaded *scratch)
{
	uintptr_t *hint = &objects->hints[(address >> 16) % NR_HINTS], at;

	for (unsigned int i = 0; i < objects->nr_pinned; i++)
		if (address - objects->pinned[i].start <
		    objects->pinned[i].size)
			return &objects->pinned[i];
	if (entry_holds(READ_ONCE(*hint), address, scratch))
		return scratch;
	at = nearest_entry(address);
	if (!entry_holds(at, address, scratch))
		return NULL;
	WRITE_ONCE(*hint, at);
	return scratch;
}

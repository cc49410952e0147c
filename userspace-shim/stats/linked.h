/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the sampler can learn from the link of a program with one of the archives. */
#ifndef ASHLAR_STATS_LINKED_H
#define ASHLAR_STATS_LINKED_H

#include <linux/compiler.h>
#include <stdint.h>

/* From the Itanium C++ ABI. Each compiler's <unwind.h> spells it differently. */
#define UNWIND_CONTINUE 0
#define UNWIND_STOP 5

typedef int frame_fn(void *context, void *argument);

struct unwinder {
	int (*backtrace)(frame_fn *fn, void *argument);
	uintptr_t (*get_ip)(void *context, int *exact);
	uintptr_t (*get_cfa)(void *context);
	const void *(*find_fde)(void *address, void *bases);
	/* Only libgcc's has this function. */
	void *registry;
};

struct code_range {
	uintptr_t start, size;
};

#define LINKED_IF_ANY __weak __attribute__((__visibility__("hidden")))

/* The shared libraries lack it: the loader would look up its weak symbols. */
LINKED_IF_ANY void find_linked(struct unwinder *unwinder,
			       struct code_range *own_code);

/* The start of glibc's struct dl_find_object. */
struct found_object {
	uint64_t flags;
	uintptr_t start, end;
	void *link_map;
	uintptr_t eh_frame_header;
};

/*
 * Debian's musl-gcc links the unwinder that was built for glibc, which finds its
 * tables through _dl_find_object(). These flags make this function that one.
 */
int ashlar_find_object(void *address, struct found_object *found);
#define UNWINDER_FLAGS \
	"-Wl,-u,_Unwind_Backtrace,--eh-frame-hdr,--defsym=_dl_find_object=ashlar_find_object"

#endif /* ASHLAR_STATS_LINKED_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
#include <sys/param.h>

#include "../../shim/kernel/os/os.h"
#include "ranges.h"

/* Linux allows a process about as many mappings. */
#define MAX_RANGES 65536

struct range {
	uintptr_t start, end;
};

static void append(struct ranges *set, uintptr_t start, uintptr_t end)
{
	if (!set->list)
		set->list = os_map(NULL, MAX_RANGES * sizeof(*set->list));
	if (set->list && set->count < MAX_RANGES && start < end)
		set->list[set->count++] = (struct range){ start, end };
}

void ranges_add(struct ranges *set, uintptr_t start, size_t size)
{
	struct range *last = set->count ? &set->list[set->count - 1] : NULL;

	set->bytes += size;
	/* Linux maps from the top down. */
	if (last && last->start == start + size)
		last->start = start;
	else
		append(set, start, start + size);
}

void ranges_remove(struct ranges *set, uintptr_t start, size_t size)
{
	uintptr_t end = start + size;

	for (size_t i = set->count; i--;) {
		struct range old = set->list[i];

		if (old.end <= start || old.start >= end)
			continue;
		set->bytes -= MIN(old.end, end) - MAX(old.start, start);
		set->list[i] = set->list[--set->count];
		append(set, old.start, start);
		append(set, end, old.end);
	}
}

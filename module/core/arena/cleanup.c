// SPDX-License-Identifier: GPL-2.0 OR MIT
/* An arena's cleanups: a stack that lives in the arena itself. */
#include <linux/errno.h>

#include "internal.h"

int ashlar_arena_add_cleanup(struct ashlar_arena *arena,
			     void (*cleanup)(void *), void *data)
{
	struct arena_cleanup *node, *top;

	/* Which process would run it? */
	if (!cleanup || arena->shared)
		return -EINVAL;
	node = ashlar_arena_alloc(arena, sizeof(*node), __alignof__(*node));
	if (!node)
		return -ENOMEM;
	node->run = cleanup;
	node->data = data;
	for (;;) {
		/* Pairs with the cmpxchg, for top->count. */
		top = smp_load_acquire(&arena->cleanups);
		node->below = top;
		node->count = cleanups_count(top) + 1;
		if (!arena->concurrent)
			arena->cleanups = node;
		else if (cmpxchg(&arena->cleanups, top, node) != top)
			continue;
		return 0;
	}
}

/* Each leaves the stack before it runs, since it may use the arena. */
void ashlar_arena_run_cleanups(struct ashlar_arena *arena, size_t kept)
{
	struct arena_cleanup *top;

	while (cleanups_count(top = arena->cleanups) > kept) {
		arena->cleanups = top->below;
		top->run(top->data);
	}
}

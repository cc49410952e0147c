// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The unwinder takes a microsecond a frame, and half of a compiler's frames were
 * there at the last sample too. On x86-64 a call leaves its return address just
 * below the caller's stack pointer. So if a frame is where it was, and all return
 * addresses above it still are, the rest of the stack needs no walking.
 */
#include <core/sample/sample.h>

#include "../kernel/os/os.h"
#include "last-walk.h"

struct call {
	uintptr_t sp, returns_to;
};

struct last_walk {
	atomic_t taken;
	/* Of the known calls, these may still be on the stack. */
	unsigned int nr_known;
	unsigned int nr_new;
	bool joined;
	struct call known[MAX_STACK_DEPTH]; /* outermost first */
	struct call new[MAX_STACK_DEPTH]; /* innermost first */
};

static struct last_walk *last_walk;

void last_walk_init(void)
{
#ifdef __x86_64__
	last_walk = os_map(NULL, sizeof(*last_walk));
#endif
}

struct last_walk *last_walk_take(void)
{
	return last_walk && !atomic_xchg(&last_walk->taken, 1) ? last_walk :
								 NULL;
}

/* Outwards, since each frame that is in place shows that the next can be read. */
static __attribute__((__no_sanitize_address__)) bool
callers_are_in_place(struct last_walk *last)
{
	for (unsigned int i = last->nr_known - 1; i--;) {
		const struct call *call = &last->known[i];

		if (((uintptr_t *)call->sp)[-1] != call->returns_to) {
			last->nr_known = i;
			return false;
		}
	}
	return true;
}

static bool joins(struct last_walk *last, uintptr_t sp, uintptr_t returns_to)
{
	for (; last->nr_known; last->nr_known--) {
		const struct call *call = &last->known[last->nr_known - 1];

		if (call->sp >= sp)
			return call->sp == sp &&
			       call->returns_to == returns_to &&
			       callers_are_in_place(last);
	}
	return false;
}

unsigned int last_walk_step(struct last_walk *last, uintptr_t sp,
			    uintptr_t returns_to, u64 *frames, unsigned int max)
{
	unsigned int depth = 0;

	/* Past a signal's frame, or a change of stack, it starts anew. */
	if (!returns_to ||
	    (last->nr_new && last->new[last->nr_new - 1].sp >= sp))
		last->nr_new = 0;
	if (!returns_to)
		return 0;
	last->joined = joins(last, sp, returns_to);
	if (!last->joined) {
		last->new[last->nr_new++] = (struct call){ sp, returns_to };
		return 0;
	}
	for (; depth < min(max, last->nr_known); depth++)
		frames[depth] =
			last->known[last->nr_known - 1 - depth].returns_to - 1;
	return depth;
}

void last_walk_release(struct last_walk *last, bool whole)
{
	if (!last->joined || !whole)
		last->nr_known = 0;
	while (whole && last->nr_new)
		last->known[last->nr_known++] = last->new[--last->nr_new];
	last->nr_new = 0;
	last->joined = false;
	atomic_xchg(&last->taken, 0);
}

/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Inside an arena.
 *
 * An arena is a list of chunks, oldest first, and bumps the fill of the current
 * one. When that is full it moves on to the next that suits, or appends a new
 * one. Rewinding moves back and leaves the chunks behind it in the list as
 * spares, so a loop meets the same chunks in the same order each time round.
 *
 *	head -> in use -> spare (skipped) -> current -> spare -> spare
 *
 * The head is part of the arena. In a growing arena it has no room. A buffer
 * arena, a shared one and a savable one are their head and nothing else.
 *
 * Allocation takes no lock. Each of its steps is one cmpxchg that leaves the
 * arena whole: raising a fill, appending to the list, moving current forward.
 * So a user that is interrupted or killed holds up no one. Only those who have
 * the arena to themselves move back or unlink chunks, which rules out ABA.
 *
 * An arena with one user lends the room in its current chunk to the cursor,
 * for inline allocation. That chunk's own fill is out of date meanwhile.
 */
#ifndef ASHLAR_CORE_ARENA_INTERNAL_H
#define ASHLAR_CORE_ARENA_INTERNAL_H

#include <ashlar/arena.h>
#include <ashlar/stats.h>
#include <linux/align.h>
#include <linux/atomic.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "host.h"
#include "savable.h"

/* The default alignment, and that of both ends of every chunk's room. */
#define ARENA_ALIGN 16UL

/* Arenas ask for memory in multiples of the smallest page there is. */
#define ARENA_UNIT ((size_t)SZ_4K)

/*
 * An arena doubles up to this size, so that small ones settle quickly. Later it
 * grows by a quarter: 64 GiB take under 60 chunks, at most a fifth is idle.
 */
#define DOUBLING_ENDS ((size_t)SZ_1M)
#define GROWTH_DIVISOR 4

/* Refusing more than this keeps sums of sizes from overflowing. */
#define MAX_REQUEST (SIZE_MAX / 8)

/* An arena that zeroes lends this much at a time, zeroed ahead. */
#define ZEROED_AHEAD 1024

/**
 * struct arena_chunk - the header of a piece of memory; its room follows
 * @next: the next younger chunk
 * @fill: the address of the first free byte
 * @end: the address after the room
 * @total: the sizes of the chunks up to and including this one, added up
 * @depth: the same, without the spares that were skipped on the way here
 * @spare_since: the arena's clock when this became a spare; 0 while in use
 */
struct arena_chunk {
	struct arena_chunk *next;
	unsigned long fill;
	unsigned long end;
	size_t total;
	size_t depth;
	unsigned long spare_since;
} __aligned(ARENA_ALIGN);

enum arena_kind {
	ARENA_EXCLUSIVE, /* grows, from the heap */
	ARENA_CONCURRENT, /* grows, straight from the system */
	ARENA_SHARED, /* one huge shared mapping */
	ARENA_BUFFER, /* the caller's memory */
	ARENA_SAVABLE, /* one private mapping, which grows at its end */
};

/**
 * struct arena_cleanup - a function to call when its memory is freed
 * @below: the one added before
 * @count: of this one and those below
 * @run: the function
 * @data: its argument
 */
struct arena_cleanup {
	struct arena_cleanup *below;
	size_t count;
	void (*run)(void *data);
	void *data;
};

/**
 * struct arena_decay - decides when spare memory has waited long enough
 * @clock: counts rewinds and resets, from 1
 * @reviewed: the clock at the last review
 * @released: a time when the memory last given back was still in use, or 0
 * @patience: the ticks from one review to the next
 * @grew: the arena has taken new memory since the last tick
 */
struct arena_decay {
	unsigned long clock;
	unsigned long reviewed;
	unsigned long released;
	unsigned int patience;
	bool grew;
};

/**
 * struct ashlar_arena - an arena
 * @cursor: the room lent to inline allocation
 * @active: the current chunk
 * @marked: no mark that is still good lies in a later chunk
 * @entry: its place in the statistics, which is private to each process
 * @cleanups: the newest
 * @limit: on the sum of the chunks' sizes
 * @size: of the memory that starts with this structure
 * @loaded: how much of that was put back from a saved arena
 * @peak: @recent_peak as the last review found it
 * @recent_peak: since then, the highest depth, or fill in an arena of one chunk
 * @decay: when to give memory back
 * @gfp: for growth
 * @kind: where its memory comes from
 * @concurrent: several users may allocate at once
 * @shared: they may be in several processes
 * @lends: @cursor is in use
 * @zeroes: all allocations are zeroed
 * @shadowed: a checker is told which bytes are allocated
 * @scrubs: what is freed is zeroed, so that nobody takes it for data
 * @head: the first chunk
 */
struct ashlar_arena {
	struct ashlar_arena_cursor cursor;
	struct arena_chunk *active;
	struct arena_chunk *marked;
	struct arena_entry *entry;
	struct arena_cleanup *cleanups;
	size_t limit;
	size_t size;
	size_t loaded;
	unsigned long peak;
	unsigned long recent_peak;
	struct arena_decay decay;
	gfp_t gfp;
	u8 kind;
	bool concurrent;
	bool shared;
	bool lends;
	bool zeroes;
	bool shadowed;
	bool scrubs;
	struct arena_chunk head;
};

static inline bool arena_grows(const struct ashlar_arena *arena)
{
	return arena->kind == ARENA_EXCLUSIVE ||
	       arena->kind == ARENA_CONCURRENT;
}

static inline unsigned long chunk_start(const struct arena_chunk *chunk)
{
	return (unsigned long)(chunk + 1);
}

/* Where the head's room starts. */
static inline unsigned long arena_floor(const struct ashlar_arena *arena)
{
	return (unsigned long)arena +
	       (arena->kind == ARENA_SAVABLE ? SAVABLE_FLOOR : sizeof(*arena));
}

/* Where it ends, under a limit of @bytes. */
static inline unsigned long arena_head_end(const struct ashlar_arena *arena,
					   size_t bytes)
{
	size_t room = (unsigned long)arena + arena->size - arena_floor(arena);

	return arena_floor(arena) + ALIGN_DOWN(min(room, bytes), ARENA_ALIGN);
}

/* What an arena of @size bytes grows by. */
static inline size_t arena_growth(size_t size)
{
	return max(min(size, DOUBLING_ENDS), size / GROWTH_DIVISOR);
}

static inline size_t cleanups_count(const struct arena_cleanup *top)
{
	return top ? top->count : 0;
}

/* Fails if another user has moved it. Orders the bytes that change hands. */
static inline bool chunk_move_fill(const struct ashlar_arena *arena,
				   struct arena_chunk *chunk,
				   unsigned long from, unsigned long to)
{
	if (arena->concurrent)
		return cmpxchg(&chunk->fill, from, to) == from;
	WRITE_ONCE(chunk->fill, to);
	return true;
}

static inline struct arena_chunk *chunk_next(const struct arena_chunk *chunk)
{
	/* Pairs with the cmpxchg that publishes a chunk in find_room(). */
	return smp_load_acquire(&chunk->next);
}

static inline struct arena_chunk *arena_active(const struct ashlar_arena *arena)
{
	/* Pairs with the cmpxchg in advance_to(). */
	return smp_load_acquire(&arena->active);
}

/* Brings the current chunk's fill up to date. */
static inline void arena_recall_cursor(struct ashlar_arena *arena)
{
	if (arena->lends)
		WRITE_ONCE(arena->active->fill, arena->cursor.next);
}

static inline void arena_lend_cursor(struct ashlar_arena *arena)
{
	unsigned long next, end;

	if (!arena->lends)
		return;
	next = arena->active->fill;
	end = arena->active->end;
	if (unlikely(arena->zeroes)) {
		end = min(end, ALIGN(next, ARENA_ALIGN) + ZEROED_AHEAD);
		memset((void *)next, 0, end - next);
	}
	arena->cursor.next = next;
	arena->cursor.end = end;
}

/* To be called before the fill of an arena of one chunk drops from @fill. */
static inline void arena_note_peak(struct ashlar_arena *arena,
				   unsigned long fill)
{
	unsigned long peak = READ_ONCE(arena->recent_peak);

	while (peak < fill && !try_cmpxchg(&arena->recent_peak, &peak, fill))
		;
}

/* range.c */
void *ashlar_arena_map_range(void);
void ashlar_arena_unmap_range(struct ashlar_arena *arena);
bool ashlar_arena_extend(struct ashlar_arena *arena, size_t bytes);
size_t ashlar_arena_cut(struct ashlar_arena *arena, unsigned long keep);

/* cleanup.c; runs all but the oldest @kept. */
void ashlar_arena_run_cleanups(struct ashlar_arena *arena, size_t kept);

/* chunk.c */
void *ashlar_arena_carve(struct ashlar_arena *arena, size_t size, size_t align);
size_t ashlar_arena_prune(struct ashlar_arena *arena, unsigned long spare_by);

/* rewind.c */
void ashlar_arena_start_clock(struct ashlar_arena *arena);

/* registry.c; @describe runs under its lock, and then @fn under none. */
typedef void (*arena_describe_fn)(const struct ashlar_arena *arena,
				  struct ashlar_usage *usage);
void ashlar_arenas_visit(arena_describe_fn describe, ashlar_usage_fn fn,
			 void *context);

#endif /* ASHLAR_CORE_ARENA_INTERNAL_H */

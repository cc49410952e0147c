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
 * arena and a shared arena are their head and nothing else.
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
#include <linux/atomic.h>
#include <linux/compiler.h>
#include <linux/sizes.h>

#include <core/base/home.h>

/* The default alignment, and that of both ends of every chunk's room. */
#define ARENA_ALIGN 16UL

/* Arenas ask for memory in multiples of the smallest page there is. */
#define ARENA_UNIT ((size_t)SZ_4K)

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
 * @limit: on the sum of the chunks' sizes
 * @size: of the memory that starts with this structure
 * @peak: @recent_peak as the last review found it
 * @recent_peak: since then, the highest depth, or fill in an arena of one chunk
 * @decay: when to give memory back
 * @gfp: for growth
 * @kind: where its memory comes from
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
	size_t limit;
	size_t size;
	unsigned long peak;
	unsigned long recent_peak;
	struct arena_decay decay;
	gfp_t gfp;
	u8 kind;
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
	if (arena->lends) {
		arena->cursor.next = arena->active->fill;
		arena->cursor.end = arena->active->end;
	}
}

/* chunk.c */
void *ashlar_arena_carve(struct ashlar_arena *arena, size_t size, size_t align);
size_t ashlar_arena_prune(struct ashlar_arena *arena, unsigned long spare_by);

/* rewind.c */
void ashlar_arena_start_clock(struct ashlar_arena *arena);
void ashlar_arena_note_peak(struct ashlar_arena *arena, unsigned long fill);

/* registry.c; @describe runs under its lock, and then @fn under none. */
typedef void (*arena_describe_fn)(const struct ashlar_arena *arena,
				  struct ashlar_usage *usage);
void ashlar_arenas_visit(arena_describe_fn describe, ashlar_usage_fn fn,
			 void *context);

#endif /* ASHLAR_CORE_ARENA_INTERNAL_H */

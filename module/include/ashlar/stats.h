/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef ASHLAR_STATS_H
#define ASHLAR_STATS_H

#include <ashlar/types.h>

ASHLAR_BEGIN_DECLS

/**
 * struct ashlar_stats - the allocator's totals, in bytes
 * @mapped: address space taken from the system
 * @resident: @held, and the free pages not yet given back. It counts pages
 *            that the program was given but has not touched.
 * @huge: the part of @mapped that is on huge pages, but for blocks above 32 MiB
 * @held: pages in slabs, large blocks, arenas and bookkeeping; what the limit
 *        applies to
 * @peak: the most that @held has been
 * @used: live blocks and objects, by their usable size, with arenas' chunks
 * @reserved: zero, for later releases
 */
struct ashlar_stats {
	size_t mapped;
	size_t resident;
	size_t huge;
	size_t held;
	size_t peak;
	size_t used;
	size_t reserved[10];
};

/**
 * enum ashlar_usage_kind - what a &struct ashlar_usage describes
 * @ASHLAR_USAGE_CLASS: a size class
 * @ASHLAR_USAGE_LARGE: the blocks too large for any class
 * @ASHLAR_USAGE_CACHE: an object cache
 * @ASHLAR_USAGE_ARENA: an arena, whose chunks may also count as blocks
 */
enum ashlar_usage_kind {
	ASHLAR_USAGE_CLASS,
	ASHLAR_USAGE_LARGE,
	ASHLAR_USAGE_CACHE,
	ASHLAR_USAGE_ARENA,
};

/**
 * struct ashlar_usage - one line of the statistics
 * @name: valid during the callback only
 * @kind: what it describes
 * @object_size: the size of each object, or 0 if they differ
 * @objects: live objects
 * @capacity: objects that the slabs have room for
 * @slabs: slabs, blocks or chunks
 * @used: bytes in use
 * @reserved: bytes held
 *
 * Later releases may add members at the end, and kinds.
 */
struct ashlar_usage {
	const char *name;
	enum ashlar_usage_kind kind;
	size_t object_size;
	size_t objects;
	size_t capacity;
	size_t slabs;
	size_t used;
	size_t reserved;
};

typedef void (*ashlar_usage_fn)(const struct ashlar_usage *usage,
				void *context);

/**
 * ashlar_read_stats() - read the totals
 * @stats: where to put them
 *
 * The figures are exact while no other thread is allocating or freeing.
 *
 * Context: As for ashlar_free().
 */
ASHLAR_API void ashlar_read_stats(struct ashlar_stats *stats);

/**
 * ashlar_for_each_usage() - read the figures by size class, cache and arena
 * @fn: called for each size class, for the large blocks, and for each cache
 *      and arena. No lock is held, so it may allocate.
 * @context: passed to @fn
 *
 * Context: As for ashlar_free().
 */
ASHLAR_API void ashlar_for_each_usage(ashlar_usage_fn fn, void *context);

ASHLAR_END_DECLS

#endif /* ASHLAR_STATS_H */

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Interning: a hash table in an arena.
 *
 * A bucket is one cache line, with seven names and a byte of each one's hash.
 * All those bytes are compared at once, as in Abseil's tables, so a look-up
 * rarely reads a wrong name or takes an unforeseen branch. A full bucket spills
 * into the next. Replaced buckets stay in the arena; together they are fewer
 * than those in use.
 *
 * Larger buckets are prepared a step at a time, as names are added: zeroed, and
 * then filled in the order of the ids. Look-ups use the old ones, which have
 * every name, until the new ones have caught up.
 *
 * Saved arenas hold these structures. A change to them, to the hash or to where
 * a name goes needs a new version of that format.
 */
#include <ashlar/strtab.h>
#include <linux/bitops.h>
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/minmax.h>
#include <linux/random.h>
#include <linux/string.h>

#include <core/base/home.h>
#include "strtab_hash.h"

#define BUCKET_SLOTS 7

/* At this average, under one name in forty has spilled from its bucket. */
#define BUCKET_LOAD 4

/* Few, so that a table fits in a small buffer. */
#define FIRST_BUCKETS 4

/* Smaller tables quadruple: they would spend most of their time growing. */
#define DOUBLING_FROM 256

/*
 * The most buckets that one call zeroes, and names that it moves: some
 * microseconds' worth. A table gains about one name in a hundred meanwhile.
 */
#define GROWTH_STEP 256U

/* Moving this many names takes about as long as a cache miss. */
#define PREFETCH_AHEAD 16

/* Ids lead to names through blocks that double, and so never move. */
#define FIRST_IDS_SHIFT 3
#define ID_BLOCKS (33 - FIRST_IDS_SHIFT)

#define EACH_BYTE 0x0101010101010101ULL
#define TAG_IN_USE 0x80
#define COUNT_SHIFT (8 * BUCKET_SLOTS)

struct name {
	void *data;
	u32 hash;
	u32 id;
	u32 len;
	char bytes[];
};

struct bucket {
	u64 tags; /* a byte for each slot; the top one counts them */
	const struct name *names[BUCKET_SLOTS];
};

struct buckets {
	struct bucket *array;
	size_t mask;
};

/**
 * struct ashlar_strtab - a table of names
 * @buckets: those in use
 * @seed: for the hash
 * @count: of the names
 * @arena: where more memory comes from
 * @larger: those being prepared, if it has an array
 * @zeroed: how many of them are
 * @moved: how many names they have
 * @ids: see id_slot()
 */
struct ashlar_strtab {
	struct buckets buckets;
	struct name_seed seed;
	size_t count;
	struct ashlar_arena *arena;
	struct buckets larger;
	size_t zeroed;
	size_t moved;
	const struct name **ids[ID_BLOCKS];
};

static_assert(offsetof(struct name, bytes) == 20);
static_assert(sizeof(struct bucket) == 64);
static_assert(offsetof(struct ashlar_strtab, ids) == 88);
static_assert(sizeof(struct ashlar_strtab) == 328);

static struct name *name_of(const char *interned)
{
	return (void *)(interned - offsetof(struct name, bytes));
}

/* The top bit of this chooses an id's block, and the rest its place there. */
static size_t id_code(size_t id)
{
	return id + BIT(FIRST_IDS_SHIFT);
}

static const struct name **id_slot(const struct ashlar_strtab *table, size_t id)
{
	size_t code = id_code(id), top = __fls(code);

	return &table->ids[top - FIRST_IDS_SHIFT][code - BIT(top)];
}

static u64 tag_of(u32 hash)
{
	return hash >> 25 | TAG_IN_USE;
}

static unsigned int bucket_count(const struct bucket *bucket)
{
	return bucket->tags >> COUNT_SHIFT;
}

/* Sets a bit in each byte that has this tag, and rarely in another in use. */
static u64 bucket_match(const struct bucket *bucket, u32 hash)
{
	u64 difference = bucket->tags ^ tag_of(hash) * EACH_BYTE;

	return (difference - EACH_BYTE) & ~difference & TAG_IN_USE * EACH_BYTE;
}

static struct bucket *bucket_at(const struct buckets *buckets, u32 hash)
{
	return &buckets->array[hash & buckets->mask];
}

static __always_inline void place(const struct buckets *buckets,
				  const struct name *name)
{
	struct bucket *bucket;
	unsigned int slot;
	u32 i = name->hash;

	do {
		bucket = bucket_at(buckets, i++);
		slot = bucket_count(bucket);
	} while (slot == BUCKET_SLOTS);
	bucket->names[slot] = name;
	bucket->tags += tag_of(name->hash) << 8 * slot | 1ULL << COUNT_SHIFT;
}

static bool start_growing(struct ashlar_strtab *table, size_t count)
{
	table->larger.array = ashlar_arena_alloc_array(table->arena, count,
						       sizeof(struct bucket),
						       sizeof(struct bucket));
	table->larger.mask = count - 1;
	table->zeroed = 0;
	table->moved = 0;
	return table->larger.array;
}

static void place_all(struct buckets buckets, const struct name **names,
		      size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_AHEAD < count)
			__builtin_prefetch(bucket_at(
				&buckets, names[i + PREFETCH_AHEAD]->hash));
		place(&buckets, names[i]);
	}
}

static noinline void grow_a_step(struct ashlar_strtab *table)
{
	size_t left = table->larger.mask + 1 - table->zeroed, end;
	size_t step = min_t(size_t, left, GROWTH_STEP);

	memset(table->larger.array + table->zeroed, 0,
	       step * sizeof(struct bucket));
	table->zeroed += step;
	if (step < left)
		return;

	end = min_t(size_t, table->moved + GROWTH_STEP, table->count);
	while (table->moved < end) {
		size_t code = id_code(table->moved);

		/* To the end of its block of ids, at most. */
		step = min_t(size_t, end - table->moved,
			     2 * BIT(__fls(code)) - code);
		place_all(table->larger, id_slot(table, table->moved), step);
		table->moved += step;
	}
	if (end == table->count) {
		table->buckets = table->larger;
		table->larger.array = NULL;
	}
}

struct ashlar_strtab *ashlar_strtab_create(struct ashlar_arena *arena)
{
	struct ashlar_strtab *table;

	if (!arena)
		return ashlar_home_fail(EINVAL);
	table = ashlar_arena_zalloc(arena, sizeof(*table), 0);
	if (!table)
		return NULL;
	table->arena = arena;
	table->seed = name_seed_from(get_random_u64());
	if (!start_growing(table, FIRST_BUCKETS))
		return NULL;
	grow_a_step(table);
	return table;
}

/* A table that cannot grow carries on, more slowly, while it has room. */
static bool make_room(struct ashlar_strtab *table)
{
	size_t buckets = table->buckets.mask + 1;

	if (likely(table->count < buckets * BUCKET_LOAD))
		return table->count < U32_MAX;
	if (!table->larger.array &&
	    !(buckets < DOUBLING_FROM && start_growing(table, 4 * buckets)) &&
	    !start_growing(table, 2 * buckets))
		return table->count < buckets * (BUCKET_SLOTS - 1);
	grow_a_step(table);
	return true;
}

/* Returns the slot of the next id, or NULL. */
static const struct name **make_id(struct ashlar_strtab *table)
{
	size_t top = __fls(id_code(table->count));
	const struct name ***block = &table->ids[top - FIRST_IDS_SHIFT];

	if (unlikely(!*block))
		*block = ashlar_arena_alloc_array(table->arena, BIT(top),
						  sizeof(**block),
						  sizeof(**block));
	return *block ? id_slot(table, table->count) : NULL;
}

/* Most names are short, and memcpy() branches on their length as it starts. */
static __always_inline void copy_name(char *to, const char *from, size_t len)
{
	if (likely(len >= 4 && len <= NAME_BLOCK)) {
		size_t step = len / 8 * 4, last = len - 4;

		__builtin_memcpy(to, from, 4);
		__builtin_memcpy(to + step, from + step, 4);
		__builtin_memcpy(to + last - step, from + last - step, 4);
		__builtin_memcpy(to + last, from + last, 4);
	} else if (len) {
		memcpy(to, from, len);
	}
	to[len] = '\0';
}

static noinline const char *add_name(struct ashlar_strtab *table,
				     const char *bytes, size_t len, u32 hash)
{
	const struct name **slot = make_id(table);
	struct name *name;

	if (!slot || !make_room(table))
		return ashlar_home_fail(ENOMEM);
	name = ashlar_arena_alloc(table->arena,
				  offsetof(struct name, bytes) + len + 1,
				  __alignof__(*name));
	if (!name)
		return NULL;
	name->data = NULL;
	name->hash = hash;
	name->id = table->count++;
	name->len = len;
	*slot = name;
	place(&table->buckets, name);
	copy_name(name->bytes, bytes, len);
	return name->bytes;
}

static __always_inline bool same_bytes(const char *a, const char *b, size_t len)
{
	struct name_block x, y;

	if (len > NAME_BLOCK)
		return !memcmp(a, b, len);
	x = short_block(a, len);
	y = short_block(b, len);
	return !((x.low ^ y.low) | (x.high ^ y.high));
}

static __always_inline const char *find(const struct ashlar_strtab *table,
					const char *bytes, size_t len, u32 hash)
{
	const struct bucket *bucket;
	const struct name *name;
	u32 i = hash;
	u64 match;

	do {
		bucket = bucket_at(&table->buckets, i++);
		for (match = bucket_match(bucket, hash); match;
		     match &= match - 1) {
			name = bucket->names[__ffs(match) / 8];
			if (likely(name->len == len &&
				   same_bytes(name->bytes, bytes, len)))
				return name->bytes;
		}
	} while (bucket_count(bucket) == BUCKET_SLOTS);
	return NULL;
}

static __always_inline const char *intern(struct ashlar_strtab *table,
					  const char *bytes, size_t len)
{
	u32 hash = name_hash(&table->seed, bytes, len);

	return find(table, bytes, len, hash) ?:
					       add_name(table, bytes, len, hash);
}

/* Apart, so that short names need not save registers for memcmp(). */
static noinline const char *intern_long(struct ashlar_strtab *table,
					const char *bytes, size_t len)
{
	if (len > U32_MAX)
		return ashlar_home_fail(EOVERFLOW);
	return intern(table, bytes, len);
}

const char *ashlar_intern(struct ashlar_strtab *table, const char *bytes,
			  size_t len)
{
	if (len > NAME_BLOCK)
		return intern_long(table, bytes, len);
	return intern(table, bytes, len);
}

const char *ashlar_strtab_find(const struct ashlar_strtab *table,
			       const char *bytes, size_t len)
{
	if (len > U32_MAX)
		return NULL;
	return find(table, bytes, len, name_hash(&table->seed, bytes, len));
}

uint32_t ashlar_strtab_count(const struct ashlar_strtab *table)
{
	return table->count;
}

const char *ashlar_strtab_name(const struct ashlar_strtab *table, uint32_t id)
{
	return id < table->count ? (*id_slot(table, id))->bytes : NULL;
}

size_t ashlar_interned_len(const char *interned)
{
	return name_of(interned)->len;
}

uint32_t ashlar_interned_id(const char *interned)
{
	return name_of(interned)->id;
}

void **ashlar_interned_data(const char *interned)
{
	return &name_of(interned)->data;
}

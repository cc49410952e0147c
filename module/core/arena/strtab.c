// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Interning: a hash table in an arena.
 *
 * A bucket is one cache line, with seven names and a byte of each one's hash.
 * All those bytes are compared at once, as in Abseil's tables, so a look-up
 * rarely reads a wrong name or takes an unforeseen branch. A full bucket spills
 * into the next. Replaced buckets stay in the arena; together they are fewer
 * than those in use.
 */
#include <ashlar/strtab.h>
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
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

/* Moving this many buckets takes about as long as a cache miss. */
#define PREFETCH_AHEAD 4

#define EACH_BYTE 0x0101010101010101ULL
#define TAG_IN_USE 0x80
#define COUNT_SHIFT (8 * BUCKET_SLOTS)

struct name {
	u32 hash;
	u32 id;
	u32 len;
	char bytes[];
};

struct bucket {
	u64 tags; /* a byte for each slot; the top one counts them */
	const struct name *names[BUCKET_SLOTS];
};

struct ashlar_strtab {
	struct bucket *buckets;
	u32 mask;
	u32 count;
	struct name_seed seed;
	struct ashlar_arena *arena;
};

static const struct name *name_of(const char *interned)
{
	return (const void *)(interned - offsetof(struct name, bytes));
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

static void place(struct ashlar_strtab *table, const struct name *name)
{
	struct bucket *bucket;
	unsigned int slot;
	u32 i = name->hash;

	do {
		bucket = &table->buckets[i++ & table->mask];
		slot = bucket_count(bucket);
	} while (slot == BUCKET_SLOTS);
	bucket->names[slot] = name;
	bucket->tags += tag_of(name->hash) << 8 * slot | 1ULL << COUNT_SHIFT;
}

/* Empty slots too: that is harmless, and needs no branch to foresee. */
static __always_inline void prefetch_names(const struct bucket *bucket)
{
	for (unsigned int slot = 0; slot < BUCKET_SLOTS; slot++)
		__builtin_prefetch(bucket->names[slot]);
}

static bool resize(struct ashlar_strtab *table, size_t count)
{
	struct bucket *old = table->buckets, *buckets;
	size_t old_count = old ? table->mask + 1 : 0;

	buckets = ashlar_arena_zalloc_array(table->arena, count,
					    sizeof(*buckets), sizeof(*buckets));
	if (!buckets)
		return false;
	table->buckets = buckets;
	table->mask = count - 1;
	for (size_t i = 0; i < old_count; i++) {
		prefetch_names(&old[(i + PREFETCH_AHEAD) & (old_count - 1)]);
		for (unsigned int slot = 0; slot < bucket_count(&old[i]);
		     slot++)
			place(table, old[i].names[slot]);
	}
	return true;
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
	return resize(table, FIRST_BUCKETS) ? table : NULL;
}

/* A table that cannot grow carries on, more slowly, while it has room. */
static bool make_room(struct ashlar_strtab *table)
{
	size_t buckets = table->mask + 1;

	if (table->count < buckets * BUCKET_LOAD)
		return table->count < U32_MAX;
	return (buckets < DOUBLING_FROM && resize(table, 4 * buckets)) ||
	       resize(table, 2 * buckets) ||
	       table->count < buckets * (BUCKET_SLOTS - 1);
}

static noinline const char *add_name(struct ashlar_strtab *table,
				     const char *bytes, size_t len, u32 hash)
{
	struct name *name;

	if (!make_room(table))
		return ashlar_home_fail(ENOMEM);
	name = ashlar_arena_alloc(table->arena, sizeof(*name) + len + 1,
				  __alignof__(*name));
	if (!name)
		return NULL;
	name->hash = hash;
	name->id = table->count++;
	name->len = len;
	if (len)
		memcpy(name->bytes, bytes, len);
	name->bytes[len] = '\0';
	place(table, name);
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
		bucket = &table->buckets[i++ & table->mask];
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

size_t ashlar_interned_len(const char *interned)
{
	return name_of(interned)->len;
}

uint32_t ashlar_interned_id(const char *interned)
{
	return name_of(interned)->id;
}

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Interning: a hash table with linear probing, in an arena. Outgrown slot
 * arrays stay there; together they are smaller than the one in use.
 */
#include <ashlar/strtab.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/random.h>
#include <linux/string.h>

#include "home.h"
#include "strtab-hash.h"

/* Few, so that a table fits in a small buffer. */
#define FIRST_SLOTS 16

struct name {
	u32 id;
	u32 len;
	char bytes[];
};

/* With the hash and length here, a probe reads only the name that matches. */
struct slot {
	const char *bytes;
	u32 hash;
	u32 len;
};

struct ashlar_strtab {
	struct slot *slots;
	u32 mask;
	u32 count;
	struct name_seed seed;
	struct ashlar_arena *arena;
};

static const struct name *name_of(const char *interned)
{
	return (const void *)(interned - offsetof(struct name, bytes));
}

static struct slot *free_slot(struct slot *slots, u32 mask, u32 hash)
{
	while (slots[hash & mask].bytes)
		hash++;
	return &slots[hash & mask];
}

static bool resize_slots(struct ashlar_strtab *table, size_t count)
{
	struct slot *slots, *old = table->slots;
	size_t i;

	slots = ashlar_arena_zalloc_array(table->arena, count, sizeof(*slots),
					  0);
	if (!slots)
		return false;
	for (i = 0; old && i <= table->mask; i++) {
		if (old[i].bytes)
			*free_slot(slots, count - 1, old[i].hash) = old[i];
	}
	table->slots = slots;
	table->mask = count - 1;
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
	table->seed.word[0] = get_random_u64();
	table->seed.word[1] = get_random_u64();
	table->seed.word[2] = get_random_u64();
	return resize_slots(table, FIRST_SLOTS) ? table : NULL;
}

/*
 * Probes are short while half of the slots are free. A table that cannot grow
 * carries on, more slowly, until only an eighth are.
 */
static bool make_room(struct ashlar_strtab *table)
{
	size_t slots = (size_t)table->mask + 1;

	if (table->count < slots / 2)
		return true;
	if (table->mask < U32_MAX && resize_slots(table, 2 * slots))
		return true;
	return table->count < slots - slots / 8;
}

static noinline const char *add_name(struct ashlar_strtab *table,
				     const char *bytes, size_t len, u32 hash)
{
	struct slot *slot;
	struct name *name;

	if (!make_room(table))
		return ashlar_home_fail(ENOMEM);
	name = ashlar_arena_alloc(table->arena, sizeof(*name) + len + 1,
				  __alignof__(*name));
	if (!name)
		return NULL;
	name->id = table->count++;
	name->len = len;
	if (len)
		memcpy(name->bytes, bytes, len);
	name->bytes[len] = '\0';

	slot = free_slot(table->slots, table->mask, hash);
	slot->bytes = name->bytes;
	slot->hash = hash;
	slot->len = len;
	return name->bytes;
}

static __always_inline const char *find_short(const struct ashlar_strtab *table,
					      const char *bytes, size_t len,
					      u32 *hash)
{
	struct name_block block = short_block(bytes, len), other;
	const struct slot *slot;
	u32 i;

	*hash = name_hash_short(&table->seed, block, len);
	for (i = *hash;; i++) {
		slot = &table->slots[i & table->mask];
		if (!slot->bytes)
			return NULL;
		if (slot->hash != *hash || slot->len != len)
			continue;
		other = short_block(slot->bytes, len);
		if (other.low == block.low && other.high == block.high)
			return slot->bytes;
	}
}

static __always_inline const char *find_long(const struct ashlar_strtab *table,
					     const char *bytes, size_t len,
					     u32 *hash)
{
	const struct slot *slot;
	u32 i;

	*hash = name_hash_long(&table->seed, bytes, len);
	for (i = *hash;; i++) {
		slot = &table->slots[i & table->mask];
		if (!slot->bytes)
			return NULL;
		if (slot->hash == *hash && slot->len == len &&
		    !memcmp(slot->bytes, bytes, len))
			return slot->bytes;
	}
}

/* Apart, so that short names need not save registers for memcmp(). */
static noinline const char *intern_long(struct ashlar_strtab *table,
					const char *bytes, size_t len)
{
	const char *interned;
	u32 hash;

	if (len > U32_MAX)
		return ashlar_home_fail(EOVERFLOW);
	interned = find_long(table, bytes, len, &hash);
	return interned ?: add_name(table, bytes, len, hash);
}

const char *ashlar_intern(struct ashlar_strtab *table, const char *bytes,
			  size_t len)
{
	const char *interned;
	u32 hash;

	if (len > NAME_BLOCK)
		return intern_long(table, bytes, len);
	interned = find_short(table, bytes, len, &hash);
	return interned ?: add_name(table, bytes, len, hash);
}

const char *ashlar_strtab_find(const struct ashlar_strtab *table,
			       const char *bytes, size_t len)
{
	u32 hash;

	if (len <= NAME_BLOCK)
		return find_short(table, bytes, len, &hash);
	return len > U32_MAX ? NULL : find_long(table, bytes, len, &hash);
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

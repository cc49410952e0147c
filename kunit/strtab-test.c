// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Interning. */
#include "arena-support.h"
#include <core/arena/strtab_hash.h>

static struct ashlar_strtab *new_table(struct kunit *test,
				       struct ashlar_arena *arena)
{
	struct ashlar_strtab *table = ashlar_strtab_create(arena);

	KUNIT_ASSERT_NOT_NULL(test, table);
	return table;
}

/* Every third is too long for one block of the hash. */
static const char *intern_number(struct ashlar_strtab *table, u32 number)
{
	char name[40];

	return ashlar_intern(table, name,
			     snprintf(name, sizeof(name), "%0*u",
				      number % 3 ? 1 : 30, number));
}

static void equal_bytes_give_one_copy(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct ashlar_strtab *table = new_table(test, arena);
	const char *name;
	char bytes[] = "mainly";

	KUNIT_EXPECT_NULL(test, ashlar_strtab_find(table, "main", 4));
	name = ashlar_intern(table, bytes, 4);
	KUNIT_ASSERT_NOT_NULL(test, name);
	bytes[0] = 'r';
	KUNIT_EXPECT_STREQ(test, name, "main");
	KUNIT_EXPECT_EQ(test, ashlar_interned_len(name), 4UL);
	KUNIT_EXPECT_PTR_EQ(test, ashlar_intern(table, "main", 4), name);
	KUNIT_EXPECT_PTR_EQ(test, ashlar_strtab_find(table, "main", 4), name);
	KUNIT_EXPECT_PTR_EQ(test, ashlar_intern(table, NULL, 0),
			    ashlar_intern(table, "", 0));
	KUNIT_EXPECT_EQ(test, ashlar_strtab_count(table), 2U);

	KUNIT_EXPECT_NULL(test, ashlar_intern(table, "a", 1UL << 32));
	KUNIT_EXPECT_NULL(test, ashlar_strtab_find(table, "a", SIZE_MAX));
	KUNIT_EXPECT_NULL(test, ashlar_strtab_create(NULL));
	ashlar_arena_destroy(arena);
}

/* All NULs but for at most one byte, in memory that ends with the name. */
static void every_byte_and_the_length_matter(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct ashlar_strtab *table = new_table(test, arena);
	u32 id = 0;

	for (size_t len = 1; len <= 70; len++) {
		for (size_t at = 0; at <= len; at++) {
			char *bytes = ashlar_arena_zalloc(arena, len, 1);
			const char *name;

			KUNIT_ASSERT_NOT_NULL(test, bytes);
			if (at < len)
				bytes[at] = -128;
			name = ashlar_intern(table, bytes, len);
			KUNIT_ASSERT_NOT_NULL(test, name);
			KUNIT_ASSERT_EQ(test, ashlar_interned_id(name), id);
			KUNIT_ASSERT_EQ(test, ashlar_interned_len(name), len);
			KUNIT_ASSERT_TRUE(test, !memcmp(name, bytes, len) &&
							!name[len]);
			KUNIT_ASSERT_PTR_EQ(
				test, ashlar_strtab_find(table, bytes, len),
				name);
			id++;
		}
	}
	ashlar_arena_destroy(arena);
}

/* Enough of them that some share a bucket and a tag. */
static void prefixes_are_other_names(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct ashlar_strtab *table = new_table(test, arena);
	char *bytes = memset(take(test, arena, SZ_1K), 'a', SZ_1K);

	for (size_t len = SZ_1K; len; len--)
		ashlar_intern(table, bytes, len);
	KUNIT_EXPECT_EQ(test, ashlar_strtab_count(table), (u32)SZ_1K);
	ashlar_arena_destroy(arena);
}

static void ids_are_dense_and_repeats_are_free(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		struct ashlar_strtab *table = new_table(test, arena);
		size_t used = 0;

		/* Exactly as many as fill the table to the point of growing. */
		for (u32 i = 0; i < 2 * SZ_8K; i++) {
			const char *name = intern_number(table, i % SZ_8K);

			KUNIT_ASSERT_NOT_NULL(test, name);
			KUNIT_ASSERT_EQ(test, ashlar_interned_id(name),
					i % SZ_8K);
			if (i == SZ_8K - 1)
				used = ashlar_arena_used(arena);
		}
		KUNIT_EXPECT_EQ(test, ashlar_arena_used(arena), used);
		ashlar_arena_destroy(arena);
	}
}

/* Far enough for growth to take several steps, with a check after each. */
static void names_are_found_all_through_growth(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct ashlar_strtab *table = new_table(test, arena);
	u32 count = SZ_4K + 100;

	KUNIT_EXPECT_NULL(test, ashlar_strtab_name(table, 0));
	for (u32 i = 0; i < count; i++) {
		const char *name = intern_number(table, i);

		KUNIT_ASSERT_TRUE(test, name && !*ashlar_interned_data(name));
		*ashlar_interned_data(name) = (void *)name + 1;
		KUNIT_ASSERT_PTR_EQ(test, ashlar_strtab_name(table, i), name);
		KUNIT_ASSERT_NULL(test, ashlar_strtab_name(table, i + 1));
		KUNIT_ASSERT_PTR_EQ(test, intern_number(table, i / 2),
				    ashlar_strtab_name(table, i / 2));
	}
	for (u32 i = 0; i < count; i++) {
		const char *name = ashlar_strtab_name(table, i);

		KUNIT_ASSERT_PTR_EQ(test, intern_number(table, i), name);
		KUNIT_ASSERT_TRUE(test,
				  *ashlar_interned_data(name) == name + 1);
	}
	KUNIT_EXPECT_NULL(test, ashlar_strtab_name(table, U32_MAX));
	ashlar_arena_destroy(arena);
}

static void full_table_stays_usable(struct kunit *test)
{
	for (size_t limit = SZ_1K; limit < SZ_64K; limit += limit / 3) {
		struct ashlar_arena *arena = new_arena(test, 0);
		struct ashlar_strtab *table;
		const char *name;
		u32 count = 0;

		KUNIT_ASSERT_EQ(test, ashlar_arena_set_limit(arena, limit), 0);
		table = new_table(test, arena);
		while (intern_number(table, count))
			count++;
		KUNIT_EXPECT_GE(test, (size_t)count, limit / 160);
		for (u32 i = 0; i < count; i++)
			KUNIT_ASSERT_NOT_NULL(test, intern_number(table, i));

		KUNIT_ASSERT_EQ(test, ashlar_arena_set_limit(arena, 0), 0);
		name = intern_number(table, count);
		KUNIT_ASSERT_NOT_NULL(test, name);
		KUNIT_EXPECT_EQ(test, ashlar_interned_id(name), count);
		ashlar_arena_destroy(arena);
	}
}

/* Names that share a slot under one seed are scattered by another. */
static void seed_decides_the_collisions(struct kunit *test)
{
	struct name_seed seeds[] = { name_seed_from(0x243f6a8885a308d3),
				     name_seed_from(0x13198a2e03707344) };

	for (size_t len = 8; len <= 40; len += 32) {
		unsigned int first = 0, both = 0;
		char bytes[40] = {};

		for (u32 i = 0; i < SZ_16K; i++) {
			u32 hash[2];

			memcpy(bytes + 2, &i, sizeof(i));
			for (int j = 0; j < 2; j++)
				hash[j] = name_hash(&seeds[j], bytes, len);
			first += !(hash[0] % 64);
			both += !(hash[0] % 64) && !(hash[1] % 64);
		}
		KUNIT_EXPECT_TRUE(test, first > 192 && first < 320);
		KUNIT_EXPECT_LE(test, both, 16U);
	}
}

static void every_byte_reaches_the_hash(struct kunit *test)
{
	struct name_seed seed = name_seed_from(0x243f6a8885a308d3);
	char bytes[150] = {};

	for (size_t len = 1; len <= sizeof(bytes); len++) {
		u32 plain = name_hash(&seed, bytes, len);

		KUNIT_ASSERT_NE(test, plain, name_hash(&seed, bytes, len - 1));
		for (size_t at = 0; at < len; at++) {
			bytes[at] = 1;
			KUNIT_ASSERT_NE(test, plain,
					name_hash(&seed, bytes, len));
			bytes[at] = 0;
		}
	}
}

static struct kunit_case strtab_cases[] = {
	KUNIT_CASE(equal_bytes_give_one_copy),
	KUNIT_CASE(every_byte_and_the_length_matter),
	KUNIT_CASE(prefixes_are_other_names),
	KUNIT_CASE(ids_are_dense_and_repeats_are_free),
	KUNIT_CASE(names_are_found_all_through_growth),
	KUNIT_CASE(full_table_stays_usable),
	KUNIT_CASE(seed_decides_the_collisions),
	KUNIT_CASE(every_byte_reaches_the_hash),
	{}
};

SUPPORT_SUITE("ashlar-strtab", strtab_cases);

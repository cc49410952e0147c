// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What is built on an arena's allocation: realloc, copies, types and cleanups. */
#include <linux/atomic.h>

#include "arena-support.h"

static void realloc_moves_only_when_it_must(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		u8 *p = ashlar_arena_realloc(arena, NULL, 0, 24, 8), *moved;

		KUNIT_ASSERT_NOT_NULL(test, p);
		KUNIT_ASSERT_TRUE(test, ashlar_arena_realloc(arena, p, 24, 99,
							     8) == p);
		memset(p, 1, 99);
		memset(take(test, arena, 8), 2, 8);
		KUNIT_ASSERT_TRUE(test, ashlar_arena_realloc(arena, p, 99, 50,
							     8) == p);

		moved = ashlar_arena_realloc(arena, p, 50, 200, 8);
		KUNIT_ASSERT_TRUE(test, moved && moved != p);
		KUNIT_EXPECT_NULL(test, memchr_inv(moved, 1, 50));
		memset(moved, 3, 200);

		/* The last allocation, but past the end of its chunk. */
		p = ashlar_arena_realloc(arena, moved, 200, SZ_64K, 8);
		KUNIT_ASSERT_TRUE(test, p && p != moved);
		KUNIT_EXPECT_NULL(test, memchr_inv(p, 3, 200));
		KUNIT_ASSERT_TRUE(test, ashlar_arena_realloc(arena, p, SZ_64K,
							     0, 8) == p);
		KUNIT_EXPECT_PTR_EQ(test, take(test, arena, 8), (void *)p);
		ashlar_arena_destroy(arena);
	}
}

static void realloc_aligns_or_fails_harmlessly(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	u8 *p;

	KUNIT_ASSERT_NOT_NULL(test, ashlar_arena_alloc(arena, 8, 256));
	p = memset(take(test, arena, 40), 1, 40);
	KUNIT_EXPECT_NULL(test, ashlar_arena_realloc(arena, p, 40, 80, 3));
	KUNIT_EXPECT_NULL(test, ashlar_arena_realloc(arena, p, 40, 8, 3));
	for (size_t less = 0; less < 64; less += 7)
		KUNIT_EXPECT_NULL(test,
				  ashlar_arena_realloc(arena, p, 40, ~less, 8));

	for (size_t size = 40, align = 256; size >= 20;
	     size -= 20, align *= 4) {
		p = ashlar_arena_realloc(arena, p, 40, size + size / 20, align);
		KUNIT_ASSERT_TRUE(test, p && IS_ALIGNED((uintptr_t)p, align));
		KUNIT_EXPECT_NULL(test, memchr_inv(p, 1, size));
	}
	ashlar_arena_destroy(arena);
}

/* Every size around the short path's steps, in memory that was dirty. */
static void zeroing_is_whole_and_spares_the_neighbours(struct kunit *test)
{
	for (int always = 0; always < 2; always++) {
		struct ashlar_arena *arena = ashlar_arena_create(
			"zero", 0, ASHLAR_GFP | (always ? ASHLAR_ZERO : 0));
		u8 *p, *before = NULL;

		KUNIT_ASSERT_NOT_NULL(test, arena);
		for (int i = 0; i < 32; i++)
			memset(take(test, arena, SZ_2K), 1, SZ_2K);
		ashlar_arena_reset(arena);
		for (size_t size = 1; size < 300; size++) {
			p = always ? ashlar_arena_alloc(arena, size, 1) :
				     ashlar_arena_zalloc(arena, size, 1);
			KUNIT_ASSERT_TRUE(test, p && !memchr_inv(p, 0, size));
			KUNIT_ASSERT_NULL(test,
					  memchr_inv(before, 2, size - 1));
			before = memset(p, 2, size);
		}
		for (size_t size = 299; always && size < SZ_8K; size += 500) {
			p = ashlar_arena_realloc(arena, p, size, size + 500, 1);
			KUNIT_ASSERT_TRUE(test,
					  p && !memchr_inv(p + size, 0, 500));
		}
		ashlar_arena_destroy(arena);
	}
}

static void bytes_and_strings_are_copied(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	char *text = ashlar_arena_strdup(arena, "name");
	u8 *bytes = ashlar_arena_memdup(arena, "a\0b", 3);

	KUNIT_ASSERT_TRUE(test, text && bytes);
	KUNIT_EXPECT_STREQ(test, text, "name");
	KUNIT_EXPECT_TRUE(test, ashlar_arena_owns(arena, text + 4));
	KUNIT_EXPECT_TRUE(test, IS_ALIGNED((uintptr_t)bytes, 16) &&
					!memcmp(bytes, "a\0b", 3));
	KUNIT_EXPECT_NOT_NULL(test, ashlar_arena_memdup(arena, NULL, 0));
	KUNIT_EXPECT_NULL(test, ashlar_arena_strdup(arena, NULL));

	/* Either side of the length that is formatted twice. */
	for (int width = 250; width < 262; width++) {
		text = ashlar_arena_printf(arena, "%*d%s", width - 1, 7, "x");
		KUNIT_ASSERT_NOT_NULL(test, text);
		KUNIT_EXPECT_EQ(test, strlen(text), (size_t)width);
		KUNIT_EXPECT_STREQ(test, text + width - 3, " 7x");
	}

	KUNIT_ASSERT_EQ(
		test,
		ashlar_arena_set_limit(arena, ashlar_arena_reserved(arena)), 0);
	exhaust(arena, 8);
	KUNIT_EXPECT_NULL(test, ashlar_arena_printf(arena, "%20d", 1));
	KUNIT_EXPECT_NULL(test, ashlar_arena_strdup(arena, text));
	KUNIT_EXPECT_NULL(test, ashlar_arena_memdup(arena, text, 20));
	ashlar_arena_destroy(arena);
}

struct line {
	u8 bytes[64];
} __aligned(64);

static void typed_objects_are_zeroed_and_aligned(struct kunit *test)
{
	struct ashlar_arena *arena = new_arena(test, 0);
	struct line *lines;
	int count = 3;

	memset(take(test, arena, SZ_1K), 1, SZ_1K);
	ashlar_arena_reset(arena);
	KUNIT_EXPECT_EQ(test, *ASHLAR_NEW(arena, u8), 0);
	lines = ASHLAR_NEW_ARRAY(arena, struct line, count++);
	KUNIT_ASSERT_TRUE(test, lines && IS_ALIGNED((uintptr_t)lines, 64));
	KUNIT_EXPECT_NULL(test, memchr_inv(lines, 0, 3 * sizeof(*lines)));
	KUNIT_EXPECT_EQ(test, count, 4);
	KUNIT_EXPECT_NULL(test, ASHLAR_NEW_ARRAY(arena, struct line,
						 SIZE_MAX / 64 + 2));
	ashlar_arena_destroy(arena);
}

static void arena_owns_just_what_is_allocated(struct kunit *test)
{
	unsigned int flags;

	for_each_kind(flags) {
		struct ashlar_arena *arena = new_arena(test, flags);
		struct ashlar_arena *other = new_arena(test, flags);
		u8 *first = take(test, arena, 8), *last;
		struct ashlar_mark mark = ashlar_arena_mark(arena);

		last = take_pieces(test, arena, SZ_32K);
		KUNIT_EXPECT_TRUE(test, ashlar_arena_owns(arena, first));
		KUNIT_EXPECT_TRUE(test, ashlar_arena_owns(arena, last + 1023));
		KUNIT_EXPECT_FALSE(test, ashlar_arena_owns(arena, first - 1));
		KUNIT_EXPECT_FALSE(test,
				   ashlar_arena_owns(arena,
						     last + FOOTPRINT(SZ_1K)));
		KUNIT_EXPECT_FALSE(test, ashlar_arena_owns(arena, NULL));
		KUNIT_EXPECT_FALSE(
			test, ashlar_arena_owns(arena, take(test, other, 8)));
		ashlar_arena_rewind(arena, mark);
		KUNIT_EXPECT_TRUE(test, ashlar_arena_owns(arena, first));
		KUNIT_EXPECT_FALSE(test, ashlar_arena_owns(arena, last));
		ashlar_arena_destroy(arena);
		ashlar_arena_destroy(other);
	}
}

struct diary {
	struct kunit *test;
	struct ashlar_arena *arena;
	char text[16];
	atomic_t runs;
};

/* It is in the arena, which must still be readable when it is written down. */
struct note {
	struct diary *diary;
	char letter;
};

static void add_note(struct diary *diary, char letter);

/* A capital leaves work behind, in a chunk of its own. */
static void write_note(void *data)
{
	struct note *note = data;
	struct diary *diary = note->diary;

	diary->text[strlen(diary->text)] = note->letter;
	if (note->letter < 'a') {
		ashlar_arena_alloc(diary->arena, SZ_8K, 0);
		add_note(diary, note->letter - 'A' + 'a');
	}
}

static void add_note(struct diary *diary, char letter)
{
	struct note *note = take(diary->test, diary->arena, sizeof(*note));

	*note = (struct note){ diary, letter };
	KUNIT_EXPECT_EQ(
		diary->test,
		ashlar_arena_add_cleanup(diary->arena, write_note, note), 0);
}

static void cleanups_run_once_and_newest_first(struct kunit *test)
{
	void *buffer = kunit_kzalloc(test, SZ_2K, GFP_KERNEL);

	for (unsigned int kind = 0; kind < 3; kind++) {
		struct diary diary = { .test = test };
		struct ashlar_mark mark;

		diary.arena = kind < 2 ?
				      new_arena(test, kind) :
				      ashlar_arena_create_in(buffer, SZ_2K, 0);
		KUNIT_ASSERT_NOT_NULL(test, diary.arena);
		add_note(&diary, 'a');
		mark = ashlar_arena_mark(diary.arena);
		add_note(&diary, 'B');
		add_note(&diary, 'c');
		ashlar_arena_trim(diary.arena);
		KUNIT_EXPECT_STREQ(test, diary.text, "");
		ashlar_arena_rewind(diary.arena, mark);
		ashlar_arena_rewind(diary.arena, mark);
		KUNIT_EXPECT_STREQ(test, diary.text, "cBb");
		add_note(&diary, 'd');
		ashlar_arena_reset(diary.arena);
		KUNIT_EXPECT_STREQ(test, diary.text, "cBbda");
		KUNIT_EXPECT_EQ(test, ashlar_arena_used(diary.arena), 0UL);
		add_note(&diary, 'e');
		add_note(&diary, 'F');
		ashlar_arena_destroy(diary.arena);
		KUNIT_EXPECT_STREQ(test, diary.text, "cBbdaFfe");
	}
}

static void count_run(void *diary)
{
	atomic_inc(&((struct diary *)diary)->runs);
}

static void add_many(unsigned int cpu, void *arg)
{
	struct diary *diary = arg;

	for (int i = 0; i < 500; i++)
		ashlar_arena_add_cleanup(diary->arena, count_run, diary);
}

static void only_accepted_cleanups_run(struct kunit *test)
{
	struct diary diary = {};

	diary.arena = new_arena(test, ASHLAR_ARENA_CONCURRENT);
	support_run_on_all(test, add_many, &diary);
	KUNIT_EXPECT_EQ(test, ashlar_arena_add_cleanup(diary.arena, NULL, NULL),
			-EINVAL);
	ashlar_arena_set_limit(diary.arena, ashlar_arena_reserved(diary.arena));
	exhaust(diary.arena, 256);
	exhaust(diary.arena, 8);
	KUNIT_EXPECT_EQ(
		test, ashlar_arena_add_cleanup(diary.arena, count_run, &diary),
		-ENOMEM);
	ashlar_arena_destroy(diary.arena);
	KUNIT_EXPECT_EQ(test, atomic_read(&diary.runs), 500 * SUPPORT_CPUS);
}

static struct kunit_case arena_helpers_cases[] = {
	KUNIT_CASE(realloc_moves_only_when_it_must),
	KUNIT_CASE(realloc_aligns_or_fails_harmlessly),
	KUNIT_CASE(zeroing_is_whole_and_spares_the_neighbours),
	KUNIT_CASE(bytes_and_strings_are_copied),
	KUNIT_CASE(typed_objects_are_zeroed_and_aligned),
	KUNIT_CASE(arena_owns_just_what_is_allocated),
	KUNIT_CASE(cleanups_run_once_and_newest_first),
	KUNIT_CASE(only_accepted_cleanups_run),
	{}
};

SUPPORT_SUITE("ashlar-arena-helpers", arena_helpers_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Random calls on arenas, against a stack; and on interning, against a table. */
#include <ashlar/ashlar.h>
#include <core/report/verify.h>

#include "model.h"

#define MAX_PIECES 128
#define MAX_MARKS 8
#define BUFFER_SIZE SZ_64K

/* Of a longer piece, only so much is written and compared. */
#define WINDOW 512

/* What a checker adds to a piece, at most. */
#define RED_ZONE (ASHLAR_SHADOWED ? 16 : 0)

struct piece {
	void *p;
	size_t size, align;
	u8 byte;
};

struct model {
	struct trial *trial;
	struct ashlar_arena *arena;
	bool zeroes, in_buffer;
	size_t limit;
	unsigned int nr_pieces, nr_marks;
	struct piece pieces[MAX_PIECES];
	struct {
		struct ashlar_mark mark;
		unsigned int nr_pieces;
		size_t used;
	} marks[MAX_MARKS];
	char buffer[BUFFER_SIZE];
};

static bool starts_with(const void *p, size_t size, u8 byte)
{
	return !memchr_inv(p, byte, min_t(size_t, size, WINDOW));
}

static void fill(struct model *model, struct piece *piece)
{
	struct trial *trial = model->trial;

	for (struct piece *other = model->pieces; other < piece; other++)
		CHECK(trial,
		      !overlap(piece->p, piece->size, other->p, other->size));
	if (model->in_buffer)
		CHECK(trial, (size_t)((char *)piece->p - model->buffer) <=
				     BUFFER_SIZE - piece->size);
	piece->byte = 1 + pick(trial, 255);
	memset(piece->p, piece->byte, min_t(size_t, piece->size, WINDOW));
}

static void drop_pieces(struct model *model, unsigned int kept)
{
	while (model->nr_pieces > kept) {
		struct piece *piece = &model->pieces[--model->nr_pieces];

		CHECK(model->trial,
		      starts_with(piece->p, piece->size, piece->byte));
	}
}

static void do_create(struct model *model)
{
	struct trial *trial = model->trial;
	unsigned int flags = one_in(trial, 2) ? ASHLAR_ARENA_CONCURRENT : 0;
	size_t skew = pick(trial, 64);

	model->in_buffer = one_in(trial, 4);
	model->zeroes = !model->in_buffer && one_in(trial, 4);
	model->limit = 0;
	if (model->in_buffer)
		model->arena = ashlar_arena_create_in(
			model->buffer + skew, BUFFER_SIZE - skew, flags);
	else
		model->arena = ashlar_arena_create(
			"model", flags,
			ASHLAR_GFP | (model->zeroes ? ASHLAR_ZERO : 0));
	CHECK(trial, model->arena || (trial->limit && !model->in_buffer));
}

static void do_destroy(struct model *model)
{
	drop_pieces(model, 0);
	model->nr_marks = 0;
	ashlar_arena_destroy(model->arena);
	model->arena = NULL;
}

static void do_alloc(struct model *model)
{
	struct piece *piece = &model->pieces[model->nr_pieces];
	size_t used = ashlar_arena_used(model->arena), growth;
	struct trial *trial = model->trial;
	bool zero = one_in(trial, 4);

	piece->size = pick_size(trial, one_in(trial, 16) ? 19 : 11);
	piece->align = one_in(trial, 2) ? 0 : 1UL << pick(trial, 13);
	piece->p = (zero ? ashlar_arena_zalloc : ashlar_arena_alloc)(
		model->arena, piece->size, piece->align);
	growth = ashlar_arena_used(model->arena) - used;
	if (!piece->p) {
		CHECK(trial,
		      trial->limit || model->limit ||
			      (model->in_buffer &&
			       used + piece->size > BUFFER_SIZE - SZ_8K));
		CHECK(trial, !growth);
		return;
	}
	CHECK(trial, IS_ALIGNED((unsigned long)piece->p, piece->align ?: 16));
	CHECK(trial, growth >= piece->size);
	CHECK(trial, growth < piece->size + (piece->align ?: 16) + RED_ZONE);
	if (zero || model->zeroes)
		CHECK(trial, starts_with(piece->p, piece->size, 0));
	fill(model, piece);
	model->nr_pieces++;
}

static void do_resize(struct model *model)
{
	struct piece *piece = &model->pieces[model->nr_pieces - 1];
	struct trial *trial = model->trial;
	size_t size = 1 + pick(trial, 2 * piece->size + 1);
	int error =
		ashlar_arena_resize(model->arena, piece->p, piece->size, size);

	if (error) {
		CHECK(trial, error == -EBUSY || size > piece->size);
		return;
	}
	CHECK(trial,
	      starts_with(piece->p, min(size, piece->size), piece->byte));
	if (model->zeroes && size > piece->size)
		CHECK(trial, starts_with(piece->p + piece->size,
					 size - piece->size, 0));
	piece->size = size;
	fill(model, piece);
}

/* Of any piece since the latest mark. It may move, so it becomes the last. */
static void do_realloc(struct model *model)
{
	unsigned int marks = model->nr_marks;
	unsigned int first = marks ? model->marks[marks - 1].nr_pieces : 0;
	struct piece *last = &model->pieces[model->nr_pieces - 1];
	struct trial *trial = model->trial;
	struct piece *piece = last - pick(trial, model->nr_pieces - first);
	struct piece new = *piece;

	new.size = 1 + pick(trial, 2 * piece->size + 1);
	new.p = ashlar_arena_realloc(model->arena, piece->p, piece->size,
				     new.size, new.align);
	if (!new.p) {
		CHECK(trial, new.size > piece->size);
		CHECK(trial, trial->limit || model->limit || model->in_buffer);
		return;
	}
	CHECK(trial, IS_ALIGNED((unsigned long)new.p, new.align ?: 16));
	CHECK(trial, ashlar_arena_owns(model->arena, new.p + new.size - 1));
	CHECK(trial, starts_with(new.p, min(new.size, piece->size), new.byte));
	if (model->zeroes && new.size > piece->size)
		CHECK(trial, starts_with(new.p + piece->size,
					 new.size - piece->size, 0));
	*piece = *last;
	*last = new;
	fill(model, last);
}

static void do_mark(struct model *model)
{
	unsigned int top = model->nr_marks++;

	model->marks[top].mark = ashlar_arena_mark(model->arena);
	model->marks[top].nr_pieces = model->nr_pieces;
	model->marks[top].used = ashlar_arena_used(model->arena);
}

/* To one of the marks, which stays good, or to the start. */
static void do_rewind(struct model *model)
{
	unsigned int kept = pick(model->trial, model->nr_marks + 1);

	model->nr_marks = kept;
	drop_pieces(model, kept ? model->marks[kept - 1].nr_pieces : 0);
	if (kept)
		ashlar_arena_rewind(model->arena, model->marks[kept - 1].mark);
	else
		ashlar_arena_reset(model->arena);
	CHECK(model->trial, ashlar_arena_used(model->arena) ==
				    (kept ? model->marks[kept - 1].used : 0));
}

static void do_limit(struct model *model)
{
	struct trial *trial = model->trial;
	size_t limit = one_in(trial, 2) ? 0 : pick_size(trial, 21);
	size_t reserved = ashlar_arena_reserved(model->arena);

	if (ashlar_arena_set_limit(model->arena, limit))
		CHECK(trial, limit && limit < reserved);
	else
		model->limit = limit;
}

static void do_trim(struct model *model)
{
	size_t reserved = ashlar_arena_reserved(model->arena);

	reserved -= ashlar_arena_trim(model->arena);
	CHECK(model->trial, ashlar_arena_reserved(model->arena) == reserved);
}

/* What lies before the latest mark has to stay as it is. */
static bool may_resize(const struct model *model)
{
	unsigned int marks = model->nr_marks;

	return model->nr_pieces >
	       (marks ? model->marks[marks - 1].nr_pieces : 0);
}

static void step(struct model *model)
{
	struct trial *trial = model->trial;
	size_t reserved;

	if (one_in(trial, 100))
		do_limit(model);
	else if (one_in(trial, 50))
		do_trim(model);
	else if (one_in(trial, 20) || model->nr_pieces == MAX_PIECES)
		do_rewind(model);
	else if (one_in(trial, 8) && model->nr_marks < MAX_MARKS)
		do_mark(model);
	else if (one_in(trial, 8) && may_resize(model))
		do_resize(model);
	else if (one_in(trial, 8) && may_resize(model))
		do_realloc(model);
	else
		do_alloc(model);

	reserved = ashlar_arena_reserved(model->arena);
	CHECK(trial, ashlar_arena_used(model->arena) <= reserved);
	CHECK(trial, !model->limit || reserved <= model->limit);
}

static void check_nothing_is_left(struct trial *trial, size_t held)
{
	CHECK(trial, ashlar_verify_heap(true));
	ashlar_trim();
	/* The heaps of CPUs that had none. */
	CHECK(trial, support_stats().held <= held + SUPPORT_CPUS * SZ_4K);
}

static void run_arenas(struct trial *trial)
{
	size_t held = support_stats().held;
	struct model *model;

	model = kunit_kzalloc(trial->test, sizeof(*model), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(trial->test, model);
	model->trial = trial;
	for (; trial->step < MODEL_STEPS && !trial->failed; trial->step++) {
		inject_failures(trial);
		if (!model->arena)
			do_create(model);
		else if (one_in(trial, 200))
			do_destroy(model);
		else
			step(model);
	}
	stop_failures(trial);
	do_destroy(model);
	check_nothing_is_left(trial, held);
}

static void arenas_follow_the_model(struct kunit *test)
{
	run_trials(test, run_arenas);
}

#define NR_NAMES 4096
#define MAX_NAME 300

struct names {
	struct ashlar_strtab *table;
	u32 count;
	const char *interned[NR_NAMES];
	u32 ids[NR_NAMES];
};

/* Names differ in length, or else in one byte. The rest is mostly NULs. */
static size_t spell(char *name, unsigned int index)
{
	size_t len = index % MAX_NAME;

	memset(name, len % 3 ? 0 : 'x', len);
	if (len)
		name[index * 7 % len] = 1 + index / MAX_NAME;
	return len;
}

static void step_names(struct trial *trial, struct names *names)
{
	unsigned int index = pick(trial, NR_NAMES);
	char name[MAX_NAME];
	size_t len = spell(name, index);
	const char *p;

	index = len ? index : 0;
	CHECK(trial, ashlar_strtab_find(names->table, name, len) ==
			     names->interned[index]);
	p = ashlar_intern(names->table, name, len);
	if (p && !names->interned[index]) {
		names->interned[index] = p;
		names->ids[index] = names->count++;
	}
	CHECK(trial, p == names->interned[index]);
	CHECK(trial, ashlar_strtab_count(names->table) == names->count);
	if (!p) {
		CHECK(trial, trial->limit);
		return;
	}
	CHECK(trial, ashlar_interned_id(p) == names->ids[index]);
	CHECK(trial, ashlar_interned_len(p) == len);
	CHECK(trial, !memcmp(p, name, len) && !p[len]);
}

static void run_names(struct trial *trial)
{
	size_t held = support_stats().held;
	struct ashlar_arena *arena;
	struct names *names;

	names = kunit_kzalloc(trial->test, sizeof(*names), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(trial->test, names);
	arena = ashlar_arena_create(
		"model", trial->seed % 2 ? ASHLAR_ARENA_CONCURRENT : 0,
		ASHLAR_GFP);
	KUNIT_ASSERT_NOT_NULL(trial->test, arena);
	names->table = ashlar_strtab_create(arena);
	CHECK(trial, names->table);

	for (; trial->step < MODEL_STEPS && !trial->failed; trial->step++) {
		inject_failures(trial);
		step_names(trial, names);
	}
	stop_failures(trial);
	ashlar_arena_destroy(arena);
	check_nothing_is_left(trial, held);
}

static void interning_follows_the_model(struct kunit *test)
{
	run_trials(test, run_names);
}

static struct kunit_case arena_model_cases[] = {
	KUNIT_CASE(arenas_follow_the_model),
	KUNIT_CASE(interning_follows_the_model),
	{}
};

SUPPORT_SUITE("ashlar-arena-model", arena_model_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Random calls on blocks and caches, against a table of what should be live. */
#include <ashlar/ashlar.h>
#include <core/report/verify.h>
#include <core/slab/descriptor.h>

#include "model.h"

#define NR_BLOCKS 512
#define NR_CACHES 4

/* Steps on one CPU, after which the books are checked. */
#define STINT 500

/* Of a longer range, only so much at each end is written and compared. */
#define WINDOW SZ_2K

/* One block in so many outlives an ebb, so that trims leave holes around it. */
#define SURVIVOR_SHARE 4

#define CONSTRUCTED_SIZE 40
#define CONSTRUCTED 0xc7

struct model_cache {
	struct ashlar_cache *cache;
	char name[8];
	size_t size, align, live;
	bool constructs;
};

struct model_block {
	void *p;
	size_t size;
	struct model_cache *cache;
	u8 byte;
};

struct model {
	struct trial *trial;
	struct model_block blocks[NR_BLOCKS];
	struct model_cache caches[NR_CACHES];
	/* One size is in fashion at a time, so that its slabs fill up. */
	size_t fashion;
	bool ebbing;
	bool met_holes;
	size_t objects_before, used_before;
};

static bool is_all(const void *p, size_t size, u8 byte)
{
	size_t part = min_t(size_t, size, WINDOW);

	return !memchr_inv(p, byte, part) &&
	       !memchr_inv(p + size - part, byte, part);
}

static void construct(void *object)
{
	memset(object, CONSTRUCTED, CONSTRUCTED_SIZE);
}

static size_t ashlar_block_size(struct model *model)
{
	struct trial *trial = model->trial;

	/* Up to twice the longest run, which differs between the homes. */
	if (one_in(trial, 300))
		return pick(trial, ASHLAR_SHADOWED ? SZ_8M : SZ_64M);
	return one_in(trial, 2) ? model->fashion : pick_size(trial, 18);
}

static gfp_t any_gfp(struct trial *trial)
{
	return one_in(trial, 4) ? ASHLAR_GFP | ASHLAR_ZERO : ASHLAR_GFP;
}

/* Enters a block into the model, and fills it. */
static void admit(struct model *model, struct model_block *block, void *p,
		  size_t size, size_t align)
{
	struct trial *trial = model->trial;
	size_t part;

	block->p = p;
	block->size = block->cache ? size : ashlar_size(p);
	block->byte = 1 + pick(trial, 255);
	CHECK(trial, ashlar_size(p) >= size);
	CHECK(trial, IS_ALIGNED((unsigned long)p, align ?: 16));
	for (struct model_block *other = model->blocks;
	     other < model->blocks + NR_BLOCKS; other++)
		if (other->p && other != block)
			CHECK(trial, !overlap(p, block->size ?: 1, other->p,
					      other->size ?: 1));

	part = min_t(size_t, block->size, WINDOW);
	memset(p, block->byte, part);
	memset(p + block->size - part, block->byte, part);
}

static void do_alloc(struct model *model, struct model_block *block)
{
	struct trial *trial = model->trial;
	size_t align = one_in(trial, 8) ? 1UL << pick(trial, 18) : 0;
	size_t size = ashlar_block_size(model);
	gfp_t gfp = any_gfp(trial);
	void *p = align ? ashlar_alloc_aligned(size, align, gfp) :
			  ashlar_alloc(size, gfp);

	if (!p) {
		CHECK(trial, trial->limit);
		return;
	}
	if (gfp & ASHLAR_ZERO)
		CHECK(trial, is_all(p, ashlar_size(p), 0));
	admit(model, block, p, size, align);
}

static void do_cache_alloc(struct model *model, struct model_block *block,
			   struct model_cache *cache)
{
	struct trial *trial = model->trial;
	gfp_t gfp = cache->constructs ? ASHLAR_GFP : any_gfp(trial);
	void *p = ashlar_cache_alloc(cache->cache, gfp);

	if (!p) {
		CHECK(trial, trial->limit);
		return;
	}
	if (cache->constructs)
		CHECK(trial, is_all(p, cache->size, CONSTRUCTED));
	if (gfp & ASHLAR_ZERO)
		CHECK(trial, is_all(p, cache->size, 0));
	block->cache = cache;
	cache->live++;
	admit(model, block, p, cache->size, cache->align);
}

static void do_realloc(struct model *model, struct model_block *block)
{
	struct trial *trial = model->trial;
	size_t old = block->size, size;
	gfp_t gfp = any_gfp(trial);
	void *p;

	size = 1 + (one_in(trial, 2) ? ashlar_block_size(model) :
				       pick(trial, old + old / 2 + 1));
	p = ashlar_realloc(block->p, size, gfp);
	if (!p) {
		CHECK(trial, trial->limit && size > old);
		CHECK(trial, ashlar_size(block->p) == old);
		return;
	}
	CHECK(trial, is_all(p, size < old ? min_t(size_t, size, WINDOW) : old,
			    block->byte));
	if (gfp & ASHLAR_ZERO && ashlar_size(p) > old)
		CHECK(trial, is_all(p + old, ashlar_size(p) - old, 0));
	admit(model, block, p, size, p == block->p ? 1 : 0);
}

static void do_free(struct model *model, struct model_block *block)
{
	struct model_cache *cache = block->cache;

	CHECK(model->trial, is_all(block->p, block->size, block->byte));
	if (cache && cache->constructs)
		construct(block->p);
	if (cache && !one_in(model->trial, 4))
		ashlar_cache_free(cache->cache, block->p);
	else
		ashlar_free(block->p);
	if (cache)
		cache->live--;
	*block = (struct model_block){};
}

static void do_create(struct trial *trial, struct model_cache *cache)
{
	cache->constructs = one_in(trial, 3);
	cache->size = cache->constructs ? CONSTRUCTED_SIZE :
					  1 + pick_size(trial, 17);
	cache->align = one_in(trial, 2) ? 0 : 1UL << pick(trial, 13);
	cache->cache =
		ashlar_cache_create(cache->name, cache->size, cache->align,
				    cache->constructs ? construct : NULL);
	CHECK(trial, cache->cache || trial->limit);
}

static void do_destroy(struct model *model, struct model_cache *cache,
		       bool empty_it)
{
	int error;

	for (int i = 0; empty_it && i < NR_BLOCKS; i++)
		if (model->blocks[i].cache == cache)
			do_free(model, &model->blocks[i]);
	error = ashlar_cache_destroy(cache->cache);
	CHECK(model->trial, error == (cache->live ? -EBUSY : 0));
	if (!error)
		cache->cache = NULL;
}

static void step(struct model *model)
{
	struct trial *trial = model->trial;
	struct model_block *block = &model->blocks[pick(trial, NR_BLOCKS)];
	struct model_cache *cache = &model->caches[pick(trial, NR_CACHES)];

	if (!cache->cache)
		do_create(trial, cache);
	else if (one_in(trial, 200))
		do_destroy(model, cache, one_in(trial, 2));
	else if (one_in(trial, 1000))
		ashlar_trim();
	else if (block->p && !block->cache && one_in(trial, 4))
		do_realloc(model, block);
	else if (model->ebbing && !((block - model->blocks) % SURVIVOR_SHARE))
		return;
	else if (block->p && (model->ebbing || one_in(trial, 4)))
		do_free(model, block);
	else if (block->p || (model->ebbing && !one_in(trial, 4)))
		ashlar_free(NULL);
	else if (one_in(trial, 3))
		do_cache_alloc(model, block, cache);
	else
		do_alloc(model, block);
}

static void run_stint(unsigned int cpu, void *arg)
{
	struct model *model = arg;
	struct trial *trial = model->trial;

	do {
		inject_failures(trial);
		step(model);
	} while (++trial->step % STINT && !trial->failed);
	stop_failures(trial);
}

static size_t count_objects(void)
{
	return support_usage("size").objects + support_usage("large").objects;
}

static void check_books(struct model *model)
{
	size_t objects = model->objects_before, used = model->used_before;
	struct ashlar_stats stats = support_stats();
	struct trial *trial = model->trial;

	for (int i = 0; i < NR_BLOCKS; i++) {
		const struct model_block *block = &model->blocks[i];

		objects += block->p && !block->cache;
		used += block->size;
		if (block->p && !is_vmalloc_addr(block->p))
			model->met_holes |= !!slab_of(block->p)->holes;
	}
	for (int i = 0; i < NR_CACHES; i++) {
		const struct model_cache *cache = &model->caches[i];
		struct ashlar_usage usage = support_usage(cache->name);

		CHECK(trial, !usage.name == !cache->cache);
		CHECK(trial, usage.objects == cache->live);
		CHECK(trial, usage.reserved >= usage.capacity * cache->size);
		/* A cache is itself a block. */
		objects += !!cache->cache;
		used += ashlar_size(cache->cache);
	}
	CHECK(trial, count_objects() == objects);
	/* Red zones count as used. */
	CHECK(trial, ASHLAR_SHADOWED ? stats.used >= used : stats.used == used);
	CHECK(trial, stats.used <= stats.held && stats.held <= stats.peak);
	CHECK(trial, ashlar_verify_heap(true));
}

static void empty_model(struct model *model)
{
	for (int i = 0; i < NR_BLOCKS; i++)
		if (model->blocks[i].p)
			do_free(model, &model->blocks[i]);
	for (int i = 0; i < NR_CACHES; i++)
		do_destroy(model, &model->caches[i], false);
}

static void run_model(struct trial *trial)
{
	struct model *model;
	size_t held, slab_bytes;

	model = kunit_kzalloc(trial->test, sizeof(*model), GFP_KERNEL);
	KUNIT_ASSERT_NOT_NULL(trial->test, model);
	model->trial = trial;
	for (int i = 0; i < NR_CACHES; i++)
		sprintf(model->caches[i].name, "model-%c", 'a' + i);
	ashlar_trim();
	model->objects_before = count_objects();
	model->used_before = support_stats().used;
	held = support_stats().held;
	slab_bytes = support_usage("size").reserved;

	while (trial->step < MODEL_STEPS && !trial->failed) {
		unsigned int cpu = pick(trial, SUPPORT_CPUS + 1);

		model->ebbing = trial->step / STINT % 6 >= 3;
		if (trial->step / STINT % 3 == 0)
			model->fashion = pick_size(trial, 15);
		if (cpu < SUPPORT_CPUS)
			support_run_on(trial->test, cpu, run_stint, model);
		else
			run_stint(cpu, model);
		if (model->ebbing)
			ashlar_trim();
		check_books(model);
	}

	/* A short trial meets them only by luck; ashlar-reclaim always does. */
	CHECK(trial, model->met_holes || ASHLAR_SHADOWED);
	empty_model(model);
	check_books(model);
	ashlar_trim();
	CHECK(trial, support_usage("size").reserved == slab_bytes);
	CHECK(trial, support_stats().held == held);
}

static void blocks_and_caches_follow_the_model(struct kunit *test)
{
	run_trials(test, run_model);
}

static struct kunit_case model_cases[] = {
	KUNIT_CASE_SLOW(blocks_and_caches_follow_the_model), {}
};

SUPPORT_SUITE("ashlar-model", model_cases);

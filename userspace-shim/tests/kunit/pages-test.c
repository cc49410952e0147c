// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Random calls on the shim's page allocator, against a table of what is out. */
#include <ashlar/alloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../../kunit/model.h"
#include "../../shim/kernel/os/os.h"
#include "../../shim/kernel/mm/checker.h"
#include "../../shim/kernel/mm/decay.h"
#include "../../shim/kernel/mm/page_alloc.h"
#include "../../shim/kernel/mm/runs.h"

#define NR_GRANTS 256

/* Of a longer grant only some pages are touched: the same ones each time. */
#define SHORT_GRANT 16
#define SPARSE_STEP 128

struct grant {
	void *start;
	size_t pages;
	bool sparse;
	unsigned long tag;
};

struct model {
	struct trial *trial;
	struct grant grants[NR_GRANTS];
	/* With those of the core, which is idle. */
	size_t used;
};

/* The last word of a page, so that the first stays zero. */
static unsigned long *tag_of(const struct grant *grant, size_t page)
{
	void *start = grant->start + page * PAGE_SIZE;

	if (grant->sparse && page_index(start) % SPARSE_STEP)
		return NULL;
	return (unsigned long *)(start + PAGE_SIZE) - 1;
}

/* Enters the pages of a grant from @first on into the model. */
static void admit(struct model *model, struct grant *grant, size_t first,
		  gfp_t gfp)
{
	struct trial *trial = model->trial;

	CHECK(trial, IS_ALIGNED((unsigned long)grant->start, PAGE_SIZE));
	CHECK(trial, !is_vmalloc_addr(grant->start));
	for (struct grant *other = model->grants;
	     other < model->grants + NR_GRANTS; other++)
		CHECK(trial,
		      other == grant ||
			      !overlap(grant->start, grant->pages * PAGE_SIZE,
				       other->start, other->pages * PAGE_SIZE));
	for (size_t page = first; page < grant->pages; page++) {
		unsigned long *tag = tag_of(grant, page);

		if (!tag)
			continue;
		if (gfp & __GFP_ZERO)
			CHECK(trial, !*tag && !*(char *)PTR_ALIGN_DOWN(
						      tag, PAGE_SIZE));
		*tag = grant->tag;
	}
	model->used += grant->pages - first;
}

static gfp_t any_gfp(struct trial *trial)
{
	return one_in(trial, 2) ? GFP_KERNEL | __GFP_ZERO : GFP_KERNEL;
}

static void do_alloc(struct model *model, struct grant *grant)
{
	struct trial *trial = model->trial;
	gfp_t gfp = any_gfp(trial);

	grant->pages =
		1 + pick_size(trial, one_in(trial, 50) ? MAX_PAGE_ORDER : 7);
	grant->sparse = grant->pages > SHORT_GRANT;
	grant->tag = 1 + trial->step;
	grant->start = alloc_pages_exact(grant->pages * PAGE_SIZE, gfp);
	if (CHECK(trial, grant->start))
		admit(model, grant, 0, gfp);
	else
		grant->pages = 0;
}

/* Each of the runs goes into a place of the model that is free. */
static void do_alloc_runs(struct model *model, struct grant *grant)
{
	struct trial *trial = model->trial;
	size_t least = (1 + pick(trial, 8)) * PAGE_SIZE;
	size_t total = least + pick_size(trial, 7) * PAGE_SIZE;
	struct kvec runs[2];
	struct grant *next = &model->grants[pick(trial, NR_GRANTS)];
	unsigned int most = next->pages || next == grant ? 1 : 2;
	unsigned int count = alloc_runs(runs, most, least, total);

	CHECK(trial, count && count <= most);
	for (unsigned int i = 0; i < count; i++, grant = next) {
		CHECK(trial,
		      runs[i].iov_len >= least && runs[i].iov_len <= total);
		total -= runs[i].iov_len;
		checker_allow(runs[i].iov_base, runs[i].iov_len);
		*grant = (struct grant){ .start = runs[i].iov_base,
					 .pages = runs[i].iov_len / PAGE_SIZE,
					 .tag = 1 + trial->step };
		admit(model, grant, 0, GFP_KERNEL);
	}
}

/* Only the share of huge pages that may be risked can refuse free pages. */
static void do_extend(struct model *model, struct grant *grant)
{
	struct segment *segment = segment_of(grant->start);
	size_t next = page_index(grant->start) + grant->pages;
	struct trial *trial = model->trial;
	size_t more = 1 + pick_size(trial, 6);
	gfp_t gfp = any_gfp(trial);
	bool room = true, done;

	for (size_t page = next; room && page < next + more; page++)
		room = page_is_free(segment, page);
	done = pages_extend(page_start(segment, next), more * PAGE_SIZE, gfp);
	CHECK(trial, done == room || (room && segment->zone == &zones.huge));
	if (done) {
		grant->pages += more;
		admit(model, grant, grant->pages - more, gfp);
	}
}

/* Frees @count pages from either end. */
static void do_free(struct model *model, struct grant *grant, size_t count)
{
	size_t first = one_in(model->trial, 2) ? 0 : grant->pages - count;

	for (size_t page = first; page < first + count; page++) {
		unsigned long *tag = tag_of(grant, page);

		CHECK(model->trial, !tag || *tag == grant->tag);
	}
	free_pages_exact(grant->start + first * PAGE_SIZE, count * PAGE_SIZE);
	if (!first)
		grant->start += count * PAGE_SIZE;
	grant->pages -= count;
	model->used -= count;
}

static bool is_resident(struct trial *trial, void *page)
{
	unsigned char in_core = 0;

	CHECK(trial, !mincore(page, PAGE_SIZE, &in_core));
	return in_core & 1;
}

static void check_trimmed(struct trial *trial, struct zone *zone)
{
	struct segment *segment;

	hlist_for_each_entry(segment, &zone->segments, node)
		for (size_t page = 1; page < SEGMENT_PAGES; page += 61)
			CHECK(trial,
			      !page_is_free(segment, page) ||
				      !is_resident(trial,
						   page_start(segment, page)));
}

static void do_trim(struct trial *trial)
{
	size_t written = zones.written;

	CHECK(trial, pages_trim() == written * PAGE_SIZE);
	CHECK(trial, !zones.written && !zones.dirty);
	/* A larger page cannot go while any part of it is in use. */
	if (os_page_size() != PAGE_SIZE)
		return;
	check_trimmed(trial, &zones.huge);
	check_trimmed(trial, &zones.base);
}

static void do_make_room(struct trial *trial)
{
	size_t written = zones.written, size = pick_size(trial, 26);

	decay_make_room(size);
	CHECK(trial,
	      written - zones.written < size / PAGE_SIZE + 2 * PAGEBLOCK_PAGES);
}

/* With no page taken in between, the third tick purges all that was lazy. */
static void do_idle(struct trial *trial)
{
	size_t dirty = zones.dirty;

	decay_idle();
	decay_idle();
	CHECK(trial, !decay_idle());
	CHECK(trial, zones.written <= dirty);
}

struct tally {
	size_t written, dirty;
};

/* Returns the end of the run that starts at @first. */
static size_t check_run(struct trial *trial, struct segment *segment,
			size_t first, struct tally *tally)
{
	const struct run *run = run_from(segment, first);
	size_t end = first, written = 0, dirty = 0;

	for (; page_is_free(segment, end); end++) {
		bool is_written =
			pages_survey(segment, end, 1, PAGE_WRITTEN).count;
		bool is_dirty = pages_survey(segment, end, 1, PAGE_DIRTY).count;

		CHECK(trial, is_written || !is_dirty);
		written += is_written;
		dirty += is_dirty;
	}
	CHECK(trial, run->first == first && run->pages == end - first);
	CHECK(trial, run->written == written && run->dirty == dirty);
	CHECK(trial, free_pages_start(segment, end) == first);
	tally->written += written;
	tally->dirty += dirty;
	return end;
}

/* Returns how many runs are listed. Each list's are longer than the last's. */
static size_t check_lists(struct trial *trial, struct zone *zone, int state)
{
	size_t count = 0, longest = 0;
	struct run *run;

	for (int index = 0; index < NR_LENGTHS; index++) {
		struct hlist_head *list = &zone->runs[state][index];
		size_t shorter = longest;

		CHECK(trial, hlist_empty(list) ==
				     !(zone->nonempty[state] & BIT(index)));
		hlist_for_each_entry(run, list, node) {
			CHECK(trial, !!run->dirty == (state == RUN_DIRTY));
			CHECK(trial, !run->written == (state == RUN_CLEAN));
			CHECK(trial, run->pages > shorter);
			longest = max_t(size_t, longest, run->pages);
			count++;
		}
	}
	return count;
}

static void check_zone(struct trial *trial, struct zone *zone,
		       struct tally *tally)
{
	struct segment *segment;
	size_t runs = 0;

	hlist_for_each_entry(segment, &zone->segments, node) {
		for (size_t page = HEADER_PAGES; page < SEGMENT_PAGES; page++) {
			if (!page_is_free(segment, page))
				continue;
			page = check_run(trial, segment, page, tally);
			runs++;
		}
		CHECK(trial, segment->zone == zone);
		CHECK(trial, !(segment->huge & ~segment->mapped));
		CHECK(trial, !(segment->unopened & ~segment->huge));
	}
	for (int state = 0; state < NR_RUN_STATES; state++)
		runs -= check_lists(trial, zone, state);
	CHECK(trial, !runs);
}

/* The frontier counts as used. */
static void check_zones(struct model *model)
{
	struct trial *trial = model->trial;
	struct tally tally = { 0 };

	check_zone(trial, &zones.huge, &tally);
	check_zone(trial, &zones.base, &tally);
	CHECK(trial, zones.used - model->used <= PAGEBLOCK_PAGES);
	CHECK(trial, tally.written == zones.written);
	CHECK(trial, tally.dirty == zones.dirty);
}

static void step(struct model *model)
{
	struct trial *trial = model->trial;
	struct grant *grant = &model->grants[pick(trial, NR_GRANTS)];
	bool ebbing = trial->step / 1250 % 2;

	if (one_in(trial, 1000))
		do_trim(trial);
	else if (one_in(trial, 500))
		do_make_room(trial);
	else if (one_in(trial, 2000))
		do_idle(trial);
	else if (one_in(trial, 4))
		decay_tick();
	else if (grant->pages && one_in(trial, 4))
		do_extend(model, grant);
	else if (grant->pages && one_in(trial, 4))
		do_free(model, grant, 1 + pick(trial, grant->pages));
	else if (grant->pages)
		do_free(model, grant, grant->pages);
	else if (!ebbing && one_in(trial, 4))
		do_alloc_runs(model, grant);
	else if (!ebbing)
		do_alloc(model, grant);
}

static void run_model(struct trial *trial)
{
	struct model model = { .trial = trial };

	ashlar_trim();
	model.used = zones.used;
	for (; trial->step < 10000 && !trial->failed; trial->step++) {
		step(&model);
		if (trial->step % 100 == 0)
			check_zones(&model);
	}
	for (int i = 0; i < NR_GRANTS; i++)
		if (model.grants[i].pages)
			do_free(&model, &model.grants[i],
				model.grants[i].pages);
	do_trim(trial);
	check_zones(&model);
	CHECK(trial, zones.used == model.used);
}

static void pages_follow_the_model(struct kunit *test)
{
	run_trials(test, run_model);
}

static void impossible_runs_are_refused(struct kunit *test)
{
	KUNIT_EXPECT_NULL(test, alloc_pages_exact(0, GFP_KERNEL));
	KUNIT_EXPECT_NULL(test,
			  alloc_pages_exact((PAGE_SIZE << MAX_PAGE_ORDER) + 1,
					    GFP_KERNEL));
}

static struct kunit_case pages_cases[] = { KUNIT_CASE(pages_follow_the_model),
					   KUNIT_CASE(
						   impossible_runs_are_refused),
					   {} };

SUPPORT_SUITE("shim-pages", pages_cases);

// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Random calls on the shim's page allocator, against a table of what is out. */
#include <ashlar/alloc.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../kunit/model.h"
#include "../kernel/os/os.h"
#include "../kernel/mm/page_alloc.h"
#include "../kernel/mm/reclaim.h"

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

	if (one_in(trial, 4))
		gfp |= ASHLAR_HOME_GROWS;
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

static void do_extend(struct model *model, struct grant *grant)
{
	struct segment *segment = segment_of(grant->start);
	size_t next = page_index(grant->start) + grant->pages;
	struct trial *trial = model->trial;
	size_t more = 1 + pick_size(trial, 6);
	gfp_t gfp = any_gfp(trial);
	bool grows = next + more > segment->nr_pages, done;
	bool room = next + more <= SEGMENT_PAGES;

	for (size_t page = next; room && page < next + more; page++)
		room = page >= segment->nr_pages ||
		       !page_is(segment, page, PAGE_USED);
	done = pages_extend(page_start(segment, next), more * PAGE_SIZE, gfp);
	CHECK(trial, done == (room && !(grows && segment->blocked)));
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

/*
 * mincore() also counts the system's shared page of zeroes, which is mapped where
 * prefault.c has sampled an untouched page. pagemap does not, but an emulator that
 * shifts addresses leaves that file as it is. So ask both.
 */
static bool is_resident(struct trial *trial, void *page)
{
	const u64 exclusively_mapped = 1ULL << 56;
	int fd = open("/proc/self/pagemap", O_RDONLY);
	unsigned char in_core = 0;
	u64 entry = 0;

	CHECK(trial,
	      pread(fd, &entry, sizeof(entry),
		    (unsigned long)page / PAGE_SIZE * sizeof(entry)) > 0);
	close(fd);
	CHECK(trial, !mincore(page, PAGE_SIZE, &in_core));
	return (in_core & 1) && (entry & exclusively_mapped);
}

static void do_trim(struct trial *trial)
{
	size_t dirty = zone.dirty;
	struct segment *segment;

	CHECK(trial, reclaim_all() == dirty * PAGE_SIZE);
	CHECK(trial, !zone.dirty);
	/* A larger page cannot go while any part of it is in use. */
	if (os_page_size() != PAGE_SIZE)
		return;
	list_for_each_entry(segment, &zone.segments, list)
		for (size_t page = 1; page < segment->nr_pages; page += 61)
			CHECK(trial,
			      page_is(segment, page, PAGE_USED) ||
				      !is_resident(trial,
						   page_start(segment, page)));
}

static void do_make_way(struct trial *trial)
{
	size_t dirty = zone.dirty, purged;

	purged = reclaim_for_mapping(pick_size(trial, 26), one_in(trial, 2));
	CHECK(trial, purged == (dirty - zone.dirty) * PAGE_SIZE);
}

/* With no page taken in between, the second tick finds all of them unneeded. */
static void do_idle(struct trial *trial)
{
	reclaim_unneeded();
	CHECK(trial, !reclaim_unneeded());
	CHECK(trial, !zone.dirty);
}

struct census {
	size_t used, dirty, runs;
};

/* Returns the end of the run that starts at @first. */
static size_t check_run(struct trial *trial, struct segment *segment,
			size_t first, struct census *census)
{
	const struct run *run = run_from(segment, first);
	size_t end = first, dirty = 0;

	for (; end < segment->nr_pages && !page_is(segment, end, PAGE_USED);
	     end++)
		dirty += page_is(segment, end, PAGE_DIRTY);
	CHECK(trial, run->first == first && run->pages == end - first);
	CHECK(trial, run->dirty == dirty);
	CHECK(trial, run_up_to(segment, end) == run);
	census->dirty += dirty;
	census->runs++;
	return end;
}

/* Returns how many runs are listed. Each list's are longer than the last's. */
static size_t check_lists(struct trial *trial, struct run_lists *lists,
			  bool dirty)
{
	size_t count = 0, longest = 0;
	struct run *run;

	for (int index = 0; index < NR_LENGTHS; index++) {
		struct hlist_head *list = &lists->by_length[index];
		size_t shorter = longest;

		CHECK(trial,
		      hlist_empty(list) == !(lists->nonempty & BIT(index)));
		hlist_for_each_entry(run, list, node) {
			CHECK(trial, !!run->dirty == dirty);
			CHECK(trial, run->pages > shorter);
			longest = max_t(size_t, longest, run->pages);
			count++;
		}
	}
	return count;
}

static void check_zone(struct model *model)
{
	struct trial *trial = model->trial;
	struct census census = { 0 };
	struct segment *segment;

	list_for_each_entry(segment, &zone.segments, list) {
		for (size_t page = HEADER_PAGES; page < segment->nr_pages;) {
			if (page_is(segment, page, PAGE_USED)) {
				census.used +=
					!(segment->holes & blocks_of(page, 1));
				page++;
			} else {
				page = check_run(trial, segment, page, &census);
			}
		}
		CHECK(trial, !((atomic_long_read(&segment->huge) |
				atomic_long_read(&segment->batched)) &
			       ~segment->chosen));
	}
	CHECK(trial, census.used == model->used && zone.used == model->used);
	CHECK(trial, census.dirty == zone.dirty);
	CHECK(trial,
	      census.runs ==
		      check_lists(trial, &zone.clean_runs, false) +
			      check_lists(trial, &zone.dirty_runs, true));
}

static void step(struct model *model)
{
	struct trial *trial = model->trial;
	struct grant *grant = &model->grants[pick(trial, NR_GRANTS)];
	bool ebbing = trial->step / 1250 % 2;

	if (one_in(trial, 1000))
		do_trim(trial);
	else if (one_in(trial, 500))
		do_make_way(trial);
	else if (one_in(trial, 500))
		pages_unmap_unused();
	else if (one_in(trial, 2000))
		do_idle(trial);
	else if (one_in(trial, 4))
		reclaim_some();
	else if (grant->pages && one_in(trial, 4))
		do_extend(model, grant);
	else if (grant->pages && one_in(trial, 4))
		do_free(model, grant, 1 + pick(trial, grant->pages));
	else if (grant->pages)
		do_free(model, grant, grant->pages);
	else if (!ebbing)
		do_alloc(model, grant);
}

static void run_model(struct trial *trial)
{
	struct model model = { .trial = trial };

	ashlar_trim();
	model.used = zone.used;
	for (; trial->step < 10000 && !trial->failed; trial->step++) {
		step(&model);
		if (trial->step % 100 == 0)
			check_zone(&model);
	}
	for (int i = 0; i < NR_GRANTS; i++)
		if (model.grants[i].pages)
			do_free(&model, &model.grants[i],
				model.grants[i].pages);
	do_trim(trial);
	check_zone(&model);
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

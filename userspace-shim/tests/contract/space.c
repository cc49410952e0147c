// SPDX-License-Identifier: GPL-2.0 OR MIT
/* Address space, where it is limited, locked or in the way. */
#include <sys/mman.h>
#include <sys/resource.h>

#include "contract.h"
#include "stand-in.h"

#define NOBODY 65534

static void *map(void *where, size_t size, int flags)
{
	return mmap(where, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
}

/* Leaves @room, by "ulimit -d" if the first number is set, or else "ulimit -v". */
static void limit_room(size_t room)
{
	struct rlimit limit;

	/* A program may set its limit after it has started to allocate. */
	filled(100, 1);
	limit.rlim_cur = mapped() + room;
	limit.rlim_max = limit.rlim_cur;
	EXPECT(!setrlimit(argument(0) ? RLIMIT_DATA : RLIMIT_AS, &limit));
}

static void huge_block_grows_without_a_copy(void)
{
	static const size_t steps[] = { 600 * MIB + 1, 700 * MIB, 990 * MIB };
	char *p;

	limit_room(GIB);
	p = malloc(600 * MIB);
	EXPECT(p);
	for (size_t at = 0; at < 600 * MIB; at += 50 * MIB)
		p[at] = 1;
	for (size_t i = 0; i < COUNT(steps); i++) {
		p = realloc(p, steps[i]);
		EXPECT(p);
	}
	EXPECT(!realloc(p, 2 * GIB));
	for (size_t at = 0; at < 600 * MIB; at += 50 * MIB)
		EXPECT(p[at] == 1);
}

static void buffer_grows_among_other_blocks(void)
{
	char *p = NULL;

	limit_room(64 * MIB);
	for (size_t size = 2 * MIB; size <= 52 * MIB; size += 2 * MIB) {
		p = realloc(p, size);
		EXPECT(p && (size == 2 * MIB || p[size - 2 * MIB - 1] == 1));
		p[size - 1] = 1;
		filled(50 * KIB, 1);
	}
}

static void *do_nothing(void *unused)
{
	return NULL;
}

static void use_and_free(size_t size, bool survivor)
{
	void *head = NULL;

	for (size_t sum = 0; sum < 100 * MIB; sum += size) {
		void **block = malloc(size);

		EXPECT(block);
		*block = head;
		head = block;
	}
	if (survivor)
		filled(40 * KIB, 1);
	free_chain(head);
}

static void expect_room(void)
{
	void *room = map(NULL, 96 * MIB, 0);

	EXPECT(room != MAP_FAILED && !munmap(room, 96 * MIB));
}

/* Rounds, since pages that are wanted again are otherwise kept. */
static void freed_space_can_be_mapped(void)
{
	limit_room(128 * MIB);
	for (int round = 0; round < 3; round++) {
		use_and_free(40000, false);
		expect_room();
	}
	for (size_t i = 0; i < 64 * MIB / (256 * KIB); i++)
		start_thread(do_nothing, NULL);
}

static void freed_space_below_a_survivor_can_be_mapped(void)
{
	limit_room(128 * MIB);
	use_and_free(MIB, true);
	expect_room();
}

/* Whatever the order, the last few stay cached, each in its own part of the heap. */
static void small_objects_space_can_be_mapped(void)
{
	static void *blocks[100 * MIB / 10000];
	uint64_t seed = 1;

	limit_room(160 * MIB);
	for (int round = 0; round < 4; round++) {
		for (size_t i = 0; i < COUNT(blocks); i++)
			blocks[i] = filled(10000, round);
		for (size_t left = COUNT(blocks); left; left--) {
			size_t i = round % 2 ? next_random(&seed) % left :
					       left - 1;

			EXPECT(is_filled(blocks[i], round, 10000));
			free(blocks[i]);
			blocks[i] = blocks[left - 1];
		}
		expect_room();
	}
}

/* What is unmapped between them serves small objects again afterwards. */
static void huge_block_fits_between_survivors(void)
{
	void *kept;

	limit_room(160 * MIB);
	kept = thin_chain(chain(200 * KIB, 120 * MIB), 100);
	free(filled(96 * MIB, 1));
	free_chain(chain(1000, 120 * MIB));
	for (; kept; kept = *(void **)kept)
		EXPECT(is_filled((void **)kept + 1, 0xa5,
				 200 * KIB - sizeof(kept)));
}

/* Then nothing can be unmapped between survivors, and nothing may be lost by trying. */
static void no_more_mappings(void)
{
	const size_t page = getpagesize(), most = 140000;
	char *area = mmap(NULL, most * page, PROT_NONE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	size_t split = 1;
	void *head;

	EXPECT(area != MAP_FAILED);
	limit_room(128 * MIB);
	head = chain(100 * KIB, 100 * MIB);
	while (split < most && !mprotect(area + split * page, page, PROT_READ))
		split += 2;
	if (split >= most)
		skip("the limit on mappings is too high to reach");
	thin_chain(head, 200);
	EXPECT(!malloc(GIB));
	EXPECT(!mprotect(area, most * page, PROT_NONE));
	chain(100 * KIB, 100 * MIB);
}

static void lock_and_work(void)
{
	void *head = chain(1000, MIB / 2);

	EXPECT(!mlockall(MCL_CURRENT | MCL_FUTURE));
	free_chain(head);
	for (size_t size = 100; size < MIB; size *= 8)
		free_chain(chain(size, MIB));
	malloc_trim(0);
	EXPECT(is_filled(calloc(1, MIB), 0, MIB));
	EXPECT_BELOW(peak_resident(), 8 * MIB);
}

static void ordinary_user_locks_all(void)
{
	struct rlimit usual = { 8 * MIB, 8 * MIB };

	if (setrlimit(RLIMIT_MEMLOCK, &usual) || (!getuid() && setuid(NOBODY)))
		skip("cannot be an ordinary user who may lock 8 MiB");
	lock_and_work();
}

static void locking_all_takes_little(void)
{
	void *probe = mmap(NULL, 256 * MIB, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);

	if (probe == MAP_FAILED)
		skip("may not lock 256 MiB");
	munmap(probe, 256 * MIB);
	lock_and_work();
}

/* Returns a vmalloc block that cannot grow where it is. */
static char *hemmed_in(size_t size)
{
	char *p = malloc(size), *end;

	EXPECT(p);
	end = p + malloc_usable_size(p);
	end += -(uintptr_t)end % getpagesize();
	EXPECT(map(end, 1, MAP_FIXED_NOREPLACE) == end || errno == EEXIST);
	p[0] = 1;
	p[size - 1] = 2;
	return p;
}

static void survives_a_failed_move(void)
{
	const size_t size = 33 * MIB;
	long before = mapped();
	char *p = realloc(hemmed_in(size), 2 * size);

	EXPECT(&stand_in && stand_in.failed_moves);
	EXPECT(p && p[0] == 1 && p[size - 1] == 2);
	free(p);
	EXPECT(!stand_in.intruder || *stand_in.intruder == 1);
	EXPECT_BELOW(labs(mapped() - stand_in.intruded - before), 4 * MIB);
}

static void hemmed_in_block_is_not_copied(void)
{
	const size_t size = 40 * MIB;
	char *p = hemmed_in(size);
	long faults = page_faults();

	p = realloc(p, 2 * size);
	EXPECT(p && p[0] == 1 && p[size - 1] == 2);
	EXPECT_BELOW(page_faults() - faults, 16);
}

const struct test_case space_cases[] = {
	{ "space", "huge-block-grows-without-a-copy",
	  huge_block_grows_without_a_copy },
	{ "space", "buffer-grows-among-other-blocks",
	  buffer_grows_among_other_blocks },
	{ "space", "freed-space-can-be-mapped", freed_space_can_be_mapped },
	{ "space", "freed-space-below-a-survivor-can-be-mapped",
	  freed_space_below_a_survivor_can_be_mapped },
	{ "space", "small-objects-space-can-be-mapped",
	  small_objects_space_can_be_mapped },
	{ "space", "huge-block-fits-between-survivors",
	  huge_block_fits_between_survivors },
	{ "", "no-more-mappings", no_more_mappings },
	{ "", "hemmed-in-block-is-not-copied", hemmed_in_block_is_not_copied },
	{ "", "ordinary-user-locks-all", ordinary_user_locks_all },
	{ "", "locking-all-takes-little", locking_all_takes_little },
	{ "", "survives-a-failed-move", survives_a_failed_move },
	{}
};

// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * When to use huge pages.
 *
 * A huge page that some process freed a moment ago costs a tenth of the small
 * pages that it replaces. One that a hypervisor must first fault back, or that
 * needs compaction, can cost seven times more than they do. There is no telling
 * which until it is touched, so faults are timed and an account is kept: cheap
 * ones earn, dear ones spend, and a share of the process's CPU time is an
 * overdraft. A cold start thus loses little, and still warms some pages for the
 * next process of the build, whose earnings warm more.
 */
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>

#include "hugepage.h"
#include "../os/os.h"
#include "../os/word.h"

/* Small pages are priced by trying this many bytes of them. */
#define TRIAL_SIZE SZ_64K

/* 2% of CPU time: less than the rest of the allocator saves a linker. */
#define OVERDRAFT_SHARE 50

/* A process that does little but fault pays this share more to try again. */
#define RETRY_SHARE 16

/* Old history should not outweigh what faults cost now. */
#define MAX_CREDIT 128000000L
#define MAX_CHARGE 32000000L

/* How often to time a fault on behalf of blocks that may never be touched. */
#define SAMPLE_INTERVAL SZ_16M

/*
 * A small heap notices being rounded up to a huge page. Once the process has
 * run for this many times what a block of small pages costs, it would not
 * notice the time saved.
 */
#define SMALL_HEAP (SZ_16M + SZ_8M)
#define PATIENCE 256

enum mode {
	MODE_UNREAD,
	MODE_AUTO,
	MODE_ALWAYS,
	MODE_NEVER
};

static const char *const mode_names[] = {
	[MODE_AUTO] = "auto",
	[MODE_ALWAYS] = "always",
	[MODE_NEVER] = "never",
};

static DEFINE_SPINLOCK(account_lock);
static enum mode mode;
/* In nanoseconds; the costs are those of one block. */
static long balance;
static long small_cost;
/* Of the latest timed fault, or 0 if that gave no huge page. */
static long last_cost;
static size_t claimed;
static size_t until_sample;
/* A page in the middle of the latest claim. */
static void *witness;

static int mode_set(const char *value, const struct kernel_param *param)
{
	for (enum mode i = MODE_AUTO; i <= MODE_NEVER; i++) {
		if (says_word(value, mode_names[i])) {
			mode = i;
			return 0;
		}
	}
	return -EINVAL;
}

static const struct kernel_param_ops mode_ops = { .set = mode_set };

static void mode_read(void)
{
	if (mode != MODE_UNREAD)
		return;
	mode = MODE_AUTO;
	param_load("hugepages", &mode_ops, NULL);
}

/* Other constructors may allocate before this one; it is here to warn early. */
static __attribute__((constructor(101))) void mode_read_at_start(void)
{
	spin_lock(&account_lock);
	mode_read();
	spin_unlock(&account_lock);
}

/* To map, touch and unmap a block's worth. Machines differ fivefold. */
static long time_small_pages(void)
{
	u64 start = os_thread_time();
	char *trial = os_map(NULL, TRIAL_SIZE);

	if (!trial)
		return 0;
	for (size_t offset = 0; offset < TRIAL_SIZE; offset += SZ_4K)
		WRITE_ONCE(trial[offset], 0);
	os_unmap(trial, TRIAL_SIZE);
	return (os_thread_time() - start) * (HUGEPAGE_SIZE / TRIAL_SIZE);
}

bool hugepages_look_used(void)
{
	void *page = READ_ONCE(witness);

	return page && os_is_resident(page);
}

/* Times the first touch of a block. False if that gave no huge page. */
static bool sample_fault(void *block, bool keep)
{
	u64 start = os_thread_time();
	bool huge;

	*(volatile char *)block = 0;
	last_cost = os_thread_time() - start;
	huge = os_is_resident(block + HUGEPAGE_SIZE / 2);
	if (!keep)
		os_discard(block, HUGEPAGE_SIZE);
	return huge;
}

/* What a huge page saves at the latest price; negative if it loses. */
static long saving(enum claim kind)
{
	/* Small pages for slabs would be faulted in batches, at half the price. */
	if (kind == CLAIM_DENSE && last_cost >= small_cost)
		return small_cost / 2 - last_cost;
	return small_cost - last_cost;
}

/* How many of @blocks the @credit pays for. The timed one is already taken. */
static long affordable(long blocks, long credit, enum claim kind)
{
	long loss = -saving(kind);

	if (loss <= 0 || credit / loss >= blocks)
		return blocks;
	return kind == CLAIM_WHOLE ? 1 : max(credit / loss, 1L);
}

static size_t claim_on_account(void *start, size_t size, enum claim kind)
{
	long elapsed = os_process_time(), blocks = size / HUGEPAGE_SIZE;
	long credit = balance + elapsed / OVERDRAFT_SHARE;
	bool dense = kind == CLAIM_DENSE;
	size_t taken;

	/* The first trial may meet cold pages or code, and double the price. */
	if (!small_cost)
		small_cost = min(time_small_pages(), time_small_pages());
	claimed += size;
	if (claimed < SMALL_HEAP && elapsed > PATIENCE * small_cost)
		return 0;
	if (credit < 0) {
		balance = min(balance + blocks * small_cost / RETRY_SHARE, 0L);
		return 0;
	}
	if (!os_advise_huge(start, size, true))
		return 0;

	if (dense || size >= until_sample) {
		until_sample = SAMPLE_INTERVAL;
		if (!sample_fault(start, dense || hugepages_look_used())) {
			balance -= max(last_cost, small_cost);
			last_cost = 0;
			until_sample = 0;
			os_advise_huge(start, size, false);
			return 0;
		}
	} else {
		until_sample -= size;
	}

	blocks = affordable(blocks, credit, kind);
	taken = blocks * HUGEPAGE_SIZE;
	if (taken < size)
		os_advise_huge(start + taken, size - taken, false);
	balance += max(blocks * saving(kind), -MAX_CHARGE);
	balance = min(balance, MAX_CREDIT);
	return taken;
}

size_t hugepages_claim(void *start, size_t size, enum claim kind)
{
	size_t taken = 0;

	spin_lock(&account_lock);
	mode_read();
	if (mode == MODE_AUTO)
		taken = claim_on_account(start, size, kind);
	else if (mode == MODE_ALWAYS && os_advise_huge(start, size, true))
		taken = size;
	WRITE_ONCE(witness, start + size / 2);
	spin_unlock(&account_lock);
	return taken;
}

bool hugepages_collapse(void *block)
{
	bool worth_it;

	spin_lock(&account_lock);
	worth_it = claimed >= SMALL_HEAP && last_cost < small_cost / 2;
	spin_unlock(&account_lock);

	if (!worth_it || !os_advise_huge(block, HUGEPAGE_SIZE, true))
		return false;
	os_collapse(block, HUGEPAGE_SIZE);
	return true;
}

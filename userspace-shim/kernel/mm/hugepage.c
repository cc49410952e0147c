// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A huge page that some process freed a moment ago (a warm one) costs a tenth of
 * the small pages that it replaces. One that a hypervisor must first fault back,
 * or that needs compaction (a cold one), can cost several times more than they
 * do. There is no telling which until it is touched, so faults are timed. What
 * cold pages lose is bounded by what warm ones have saved, plus 2% of the
 * process's CPU time, a sixteenth of what its refused blocks cost, and one fault.
 * That much is worth losing, since it warms pages for a build's next process.
 */
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "../os/os.h"
#include "../os/word.h"
#include "hugepage.h"

/* Small pages are priced by trying this share of a block. */
#define TRIAL_SHARE 32

/* Less than the rest of the allocator saves a linker. */
#define CPU_SHARE 50
#define RETRY_SHARE 16

/*
 * A heap below this size notices being rounded up to a huge page. Once the
 * process has run for PATIENCE times what a block of small pages costs, it would
 * not notice the time saved. Nor do savings count for longer than that.
 */
#define SMALL_HEAP (12 * HUGEPAGE_SIZE)
#define PATIENCE 256

/* Nobody waits: a thread that finds another at it makes do with small pages. */
static atomic_t busy;

/* In nanoseconds. The costs are those of one block. */
static long balance;
static long small_cost;
static long last_cost;

bool hugepage_parse_mode(const char *text, enum hugepage_mode *mode)
{
	static const char names[][8] = {
		[HUGEPAGES_AUTO] = "auto",
		[HUGEPAGES_ALWAYS] = "always",
		[HUGEPAGES_NEVER] = "never",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (says_word(text, names[i])) {
			*mode = i;
			return true;
		}
	}
	return false;
}

/* To map, touch and unmap a block's worth. Machines differ fivefold. */
static long time_small_pages(void)
{
	size_t size = HUGEPAGE_SIZE / TRIAL_SHARE;
	u64 start = os_thread_time();
	char *trial = os_map(NULL, size);

	if (!trial)
		return 0;
	for (size_t offset = 0; offset < size; offset += SZ_4K)
		WRITE_ONCE(trial[offset], 0);
	os_unmap(trial, size);
	return (os_thread_time() - start) * TRIAL_SHARE;
}

static long time_touch(char *byte)
{
	u64 start = os_thread_time();

	*(volatile char *)byte = 0;
	return os_thread_time() - start;
}

static size_t take_blocks(void *start, long blocks, void *own, size_t heap)
{
	long elapsed = os_process_time(), credit, saving;

	/* The first trial may meet cold pages or code, and double the price. */
	if (!small_cost)
		WRITE_ONCE(small_cost,
			   min(time_small_pages(), time_small_pages()));
	if (heap < SMALL_HEAP && elapsed > PATIENCE * small_cost)
		return 0;
	credit = balance + elapsed / CPU_SHARE;
	if (credit < 0) {
		balance += blocks * small_cost / RETRY_SHARE;
		return 0;
	}
	if (!os_advise_huge(start, HUGEPAGE_SIZE, true))
		return 0;
	WRITE_ONCE(last_cost, time_touch(own));

	/* No huge page is cleared that fast, so the system had none to give. */
	if (last_cost < small_cost / TRIAL_SHARE) {
		WRITE_ONCE(last_cost, small_cost);
		balance = min(balance, -elapsed / CPU_SHARE) - small_cost;
		return 0;
	}
	saving = small_cost - last_cost;
	if (saving < 0) {
		/* Small pages would have come in batches, at half the price. */
		saving -= small_cost / 2;
		blocks = clamp(credit / -saving, 1L, blocks);
	}
	if (blocks > 1)
		os_advise_huge(start, blocks * HUGEPAGE_SIZE, true);
	balance = min(balance + blocks * saving, PATIENCE * small_cost);
	return blocks * HUGEPAGE_SIZE;
}

size_t hugepages_take(void *start, size_t size, void *own, size_t heap)
{
	if (atomic_xchg(&busy, true))
		return 0;
	size = take_blocks(start, size / HUGEPAGE_SIZE, own, heap);
	atomic_xchg(&busy, false);
	return size;
}

bool hugepages_worth_collapse(size_t heap)
{
	return heap >= SMALL_HEAP &&
	       READ_ONCE(last_cost) < READ_ONCE(small_cost) / 2;
}

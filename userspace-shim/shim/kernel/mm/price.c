// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Keeps huge pages from costing more time than they save.
 *
 * A huge page that some process freed a moment ago (a warm one) costs a tenth
 * of the small pages that it replaces. One that a hypervisor must first fault
 * back, or that needs compaction (a cold one), can cost several times more than
 * they do. There is no telling which until it is touched, so first touches are
 * timed.
 *
 * Cold pages may lose what warm ones have saved, plus a share of the CPU time.
 * That much is worth losing, since it warms pages for a build's next process.
 */
#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/mm.h>

#include "../os/os.h"
#include "../os/word.h"
#include "price.h"

/*
 * These are the nanoseconds that huge pages have saved, and that one pageblock
 * of small pages costs.
 */
static atomic_long_t balance;
static long small_cost;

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

/*
 * Times mapping, touching and unmapping a pageblock of small pages, from a
 * short trial. Machines differ fivefold in this.
 */
static long time_small_pages(void)
{
	size_t size = TRIAL_PAGES * PAGE_SIZE;
	u64 start = os_thread_time();
	char *trial = os_map(NULL, size);

	if (!trial)
		return 0;
	for (size_t offset = 0; offset < size; offset += PAGE_SIZE)
		WRITE_ONCE(trial[offset], 0);
	os_unmap(trial, size);
	return (os_thread_time() - start) * (PAGEBLOCK_SIZE / size);
}

/* Returns what one huge page saves, which is negative if it is cold. */
static long time_huge_page(char *own)
{
	u64 start;

	/* The first trial may meet cold pages or code, and double the price. */
	if (!READ_ONCE(small_cost))
		WRITE_ONCE(small_cost,
			   min(time_small_pages(), time_small_pages()));
	start = os_thread_time();
	WRITE_ONCE(*own, 0);
	return READ_ONCE(small_cost) - (os_thread_time() - start);
}

/* Returns the nanoseconds that cold pages may still lose. */
static long credit(void)
{
	return atomic_long_read(&balance) + os_process_time() / CPU_SHARE;
}

size_t hugepages_price(void *start, size_t size, void *own)
{
	long count = size / PAGEBLOCK_SIZE, saving;

	if (atomic_long_read(&balance) < 0 && credit() < 0) {
		count = 0;
	} else {
		saving = time_huge_page(own);
		if (saving < 0 && count > 1)
			count = clamp(credit() / -saving, 1L, count);
		atomic_long_add(count * saving, &balance);
	}
	if (count * PAGEBLOCK_SIZE < size)
		os_advise_huge(start + count * PAGEBLOCK_SIZE,
			       size - count * PAGEBLOCK_SIZE, false);
	/*
	 * If the first pageblock has got small pages, one call costs less than
	 * a fault for each.
	 */
	os_populate(start, PAGEBLOCK_SIZE);
	return count * PAGEBLOCK_SIZE;
}

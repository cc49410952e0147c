// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Decides which memory gets huge pages. A huge page is resident whether or not
 * the program uses all of it. Slabs are written as they are made, so they
 * always get huge pages. A large block may stay untouched, so giving it huge
 * pages is a risk, which is taken only up to a share of the process's peak.
 *
 * All state here is single words, so no thread waits and fork() finds it whole.
 */
#include <linux/atomic.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/moduleparam.h>

#include "../os/os.h"
#include "hugepage.h"

static enum hugepage_mode chosen_mode;

/*
 * Large blocks have had the first of these in bytes of huge pages, and may have
 * the second.
 */
static atomic_long_t risked;
static size_t riskable = PAGEBLOCK_SIZE;

static int mode_set(const char *value, const struct kernel_param *param)
{
	return hugepage_parse_mode(value, &chosen_mode) ? 0 : -EINVAL;
}

static const struct kernel_param_ops mode_ops = { .set = mode_set };

/*
 * Reads ASHLAR_HUGEPAGES once. That happens at the first allocation, or else in
 * this constructor, so that a bad value is reported early.
 */
static __attribute__((constructor(101))) void mode_read(void)
{
	static atomic_t done;

	if (!atomic_xchg(&done, true))
		param_load("hugepages", &mode_ops, NULL);
}

bool hugepages_forbid_if_asked(void *start, size_t size)
{
	mode_read();
	if (chosen_mode == HUGEPAGES_NEVER)
		os_advise_huge(start, size, false);
	return chosen_mode == HUGEPAGES_NEVER;
}

bool hugepages_advise(void *start, size_t size, bool wanted)
{
	return !hugepages_forbid_if_asked(start, size) &&
	       (wanted || chosen_mode == HUGEPAGES_ALWAYS) &&
	       os_advise_huge(start, size, true);
}

size_t hugepages_open(void *start, size_t size, void *own)
{
	return chosen_mode == HUGEPAGES_ALWAYS ?
		       size :
		       hugepages_price(start, size, own);
}

bool hugepages_risk(size_t size)
{
	long before = atomic_long_read(&risked);

	do {
		if (chosen_mode != HUGEPAGES_ALWAYS &&
		    before + size > READ_ONCE(riskable))
			return false;
	} while (!atomic_long_try_cmpxchg(&risked, &before, before + size));
	return true;
}

void hugepages_correct_risk(long bytes)
{
	if (bytes)
		atomic_long_add(bytes, &risked);
}

bool hugepages_risk_more(size_t size, size_t heap)
{
	static size_t first_peak;
	size_t peak, faulted;

	if (heap + size < SMALL_HEAP)
		return hugepages_risk(size);
	faulted = os_faulted(&peak);
	/* A process inherits its parent's peak, and has its own once that rises. */
	if (peak == (cmpxchg(&first_peak, 0, peak) ?: peak))
		peak = min(peak, faulted);
	WRITE_ONCE(riskable, max(peak / RISK_SHARE, PAGEBLOCK_SIZE));
	return hugepages_risk(size);
}
